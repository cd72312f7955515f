// Weighted sums over the points around each of a packet of centres. The centres walk the tree
// together. But they share few of their points, so each lists its own, and those fill the lanes.
#pragma once

#include "traversal.hpp"

namespace face3dx::kernels {
namespace {

class Neighbourhoods {
 public:
  FACE3DX_INLINE Neighbourhoods(const PatchTile& tile, int first)
      : radius(
            gather<Floats>(places_from(first, tile.count), [&](int i) { return tile.radii[i]; })),
        tile_(tile),
        first_(first),
        used_((2u << (min(kLanes, tile.count - first) - 1)) - 1),
        packet_{{gather_xyz(tile.centres, places_from(first, tile.count))}, {radius * radius}} {}

  // Calls add(sums, centre, offsets, weights), where Sums is nothing but Floats. Offsets are in
  // radii, and the weight falls smoothly to 0 at the radius. Each centre's totals go to its lane.
  template <class Sums, class Add>
  FACE3DX_INLINE Sums sum(Add add) {
    Sums each[kLanes];
    unsigned begun = 0;
    const auto add_listed = [&](int centre) {
      Sums sums = {};
      if (__builtin_expect(begun >> centre & 1, false)) sums = each[centre];
      over_list(centre, [&](const Vectors& p, Floats weight) { add(sums, centre, p, weight); });
      each[centre] = sums, begun |= 1 << centre;
    };
    if (!whole_) {  // else the lists of the last sum serve again
      whole_ = true;
      list([&](int centre) { add_listed(centre), whole_ = false; });
    }
    for (int centre = 0; centre < kLanes; ++centre) add_listed(centre);

    Sums totals;
    for (unsigned term = 0; term < sizeof(Sums) / sizeof(Floats); ++term) {
      reinterpret_cast<Floats*>(&totals)[term] = reduce_each(
          [&](int centre) { return reinterpret_cast<const Floats*>(each + centre)[term]; },
          [](Floats a, Floats b) { return a + b; });
    }
    return totals;
  }

  // Known after the first sum. Most copies of a point are not counted.
  FACE3DX_INLINE Ints sizes() const { return load(listed_) + load(spilled_); }

  const Floats radius;

 private:
  static constexpr int kRoom = 512;

  // Calls spill(centre) before it empties a list that is full.
  template <class Spill>
  FACE3DX_INLINE void list(Spill spill) {
    store(listed_, Ints{}), store(spilled_, Ints{});
    const auto visit = [&](const packed::Node& leaf) {
      unsigned centres = below(squared_distance(leaf, packet_.query[0]), packet_.bound[0]) & used_;
      if (!centres) return;
      if (tile_.point_normals) read_normals(leaf);
      for (; centres; centres &= centres - 1) {
        const int centre = __builtin_ctz(centres);
        if (__builtin_expect(listed_[centre] > kRoom - packed::kLeafSize - kLanes, false)) {
          pad(centre), spill(centre);
          spilled_[centre] += listed_[centre], listed_[centre] = 0;
        }
        append(leaf, centre);
      }
    };
    const NearLeaves near(tile_.tree, packet_);
    if (near.complete()) {
      for (const std::int32_t leaf : near) visit(tile_.tree.leaves[leaf]);
    } else {
      descend(tile_.tree, packet_, visit);
    }
    for (int centre = 0; centre < kLanes; ++centre) pad(centre);
  }

  // To a whole vector, with points that are out of reach.
  FACE3DX_INLINE void pad(int centre) {
    for (float* row : offsets_[centre]) store(row + listed_[centre], splat(radius[centre]));
  }

  FACE3DX_INLINE void append(const packed::Node& leaf, int centre) {
    const int size = min(leaf.count, packed::kLeafSize);
    auto wanted = static_cast<unsigned>((1ull << size) - 1);
    if (tile_.point_normals) wanted &= facing(tile_.sides[first_ + centre]);
    const Vectors from = splat(packet_.query[0], centre);
    const Floats bound = splat(packet_.bound[0][centre]);
    const float* const* rows = tile_.tree.rows;
    const float *x = rows[0] + leaf.first, *y = rows[1] + leaf.first, *z = rows[2] + leaf.first;
    auto& list = offsets_[centre];
    int count = listed_[centre];
#pragma GCC unroll 8
    for (int i = 0; i < packed::kLeafSize; i += kLanes) {
      const Vectors offset = Vectors{load(x + i), load(y + i), load(z + i)} - from;
      const unsigned chosen = below(dot(offset, offset), bound) & wanted >> i;
      store_chosen(list[0] + count, offset.x, chosen),
          store_chosen(list[1] + count, offset.y, chosen);
      count += store_chosen(list[2] + count, offset.z, chosen);
    }
    listed_[centre] = count;
  }

  FACE3DX_INLINE void read_normals(const packed::Node& leaf) {
    const Point* normals = tile_.point_normals + leaf.first;
    for (int i = 0; i < packed::kLeafSize; i += kLanes) {
      normals_[i / kLanes] = gather_xyz(normals, places_from(i, leaf.count));
    }
  }

  // A bit for each of the leaf's points: whether its normal is on that side.
  FACE3DX_INLINE unsigned facing(const Point& side) const {
    unsigned bits = 0;
#pragma GCC unroll 8
    for (int i = 0; i < packed::kLeafSize; i += kLanes) {
      bits |= below(Floats{}, dot(normals_[i / kLanes], splat(side))) << i;
    }
    return bits;
  }

  template <class Visit>
  FACE3DX_INLINE void over_list(int centre, Visit visit) {
    auto& list = offsets_[centre];
    const int count = listed_[centre];
    const Floats inverse = splat(1 / radius[centre]);
    for (int i = 0; i < count; i += kLanes) {
      const Vectors offset =
          inverse * Vectors{load(list[0] + i), load(list[1] + i), load(list[2] + i)};
      visit(offset, max(1 - dot(offset, offset), Floats{}));
    }
  }

  const PatchTile& tile_;
  const int first_;
  const unsigned used_;  // a bit for each lane that has a centre of its own
  const Packet<1> packet_;
  Vectors normals_[packed::kLeafSize / kLanes] = {};  // of the leaf that is being visited
  bool whole_ = false;
  std::int32_t listed_[kLanes], spilled_[kLanes];
  // The rows are not a multiple of a page apart, which would crowd a few sets of the cache.
  alignas(64) float offsets_[kLanes][3][kRoom + 16];
};

}  // namespace
}  // namespace face3dx::kernels
