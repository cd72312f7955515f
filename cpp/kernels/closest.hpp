// The single nearest point to each of a group of close queries. Near the surface a query needs
// only about two leaves, and not the same two as its neighbours; so here the lanes hold a leaf's
// points, and each query visits its own leaves.
#pragma once

#include "keys.hpp"
#include "traversal.hpp"

namespace face3dx::kernels {
namespace {

constexpr int kGroupSize = 16, kGroupParts = kGroupSize / kLanes;

class Closest {
 public:
  Packet<kGroupParts> group;      // the bounds come in as limits, and leave as what was searched
  std::int32_t leaf[kGroupSize];  // comes in as a guess, and leaves as the answer's
  std::int32_t place[kGroupSize];
  Floats best[kGroupParts];  // the squared distance to the answer, or a little more

  // Afterwards, no other point is within a query's bound.
  FACE3DX_INLINE void find(const packed::Tree& tree) {
    measure_own_leaves(tree);
    group.each([&](int part) {
      const Floats guess = Floats(least_of_each([&](int i) { return least_[part * kLanes + i]; }));
      group.bound[part] = min(beyond(guess, group.query[part]), group.bound[part]);
    });
    // Far from the surface, where the list is long, the queries share their leaves.
    const NearLeaves near(tree, group);
    near.complete() ? search_leaves(tree, near) : search_together(tree);
    conclude(tree);
  }

 private:
  struct LeafRows {
    const float *x, *y, *z;
    const std::int32_t* tags;
  };

  static FACE3DX_INLINE LeafRows rows_of(const packed::Tree& tree, int leaf) {
    const int first = tree.leaves[leaf].first, size = tree.leaves[leaf].count;
    return {tree.rows[0] + first, tree.rows[1] + first, tree.rows[2] + first,
            kTags.of[min(size, kLeafSize)]};
  }

  FACE3DX_INLINE void measure(const LeafRows& rows, unsigned query, TwoLeast& keys) const {
    const Vectors from = splat(group.query[query / kLanes], query % kLanes);
#pragma GCC unroll 8
    for (int i = 0; i < kLeafSize; i += kLanes) {
      const Vectors gap = from - Vectors{load(rows.x + i), load(rows.y + i), load(rows.z + i)};
      keys.add((Ints(dot(gap, gap)) & ~kPlaceBits) | load(rows.tags + i));
    }
  }

  FACE3DX_INLINE void measure_own_leaves(const packed::Tree& tree) {
    for (int query = 0; query < kGroupSize; ++query) {
      TwoLeast keys = {splat(kNoKey), splat(kNoKey)};
      measure(rows_of(tree, leaf[query]), query, keys);
      least_[query] = keys.first, second_[query] = keys.second,
      leaf_of_least_[query] = splat(leaf[query]);
    }
  }

  // Searching a little further shows that rounding did not decide the answer.
  static FACE3DX_INLINE Floats beyond(Floats squared_distance, const Vectors& query) {
    return fma(squared_distance, splat(1.0002f),
               fma(dot(query, query), splat(2e-8f), splat(1e-30f)));
  }

  // Which queries need which leaf is settled first, without a branch.
  FACE3DX_INLINE void search_leaves(const packed::Tree& tree, const NearLeaves& near) {
    std::int32_t leaves[kMostLeaves];
    unsigned needed_by[kMostLeaves];
    int kept = 0;
    for (const std::int32_t number : near) {
      const packed::Node& box = tree.leaves[number];
      unsigned queries = 0;
      group.each([&](int part) {
        const Floats bound = load(leaf + part * kLanes) == number ? Floats{} : group.bound[part];
        queries |= below(squared_distance(box, group.query[part]), bound) << part * kLanes;
      });
      leaves[kept] = number, needed_by[kept] = queries;
      kept += queries != 0;
    }
    for (int i = 0; i < kept; ++i) {
      const LeafRows rows = rows_of(tree, leaves[i]);
      const Ints number = splat(leaves[i]);
      unsigned queries = needed_by[i];
      do {
        const unsigned query = __builtin_ctz(queries);
        TwoLeast keys = {least_[query], second_[query]};
        measure(rows, query, keys);
        leaf_of_least_[query] = keys.first < least_[query] ? number : leaf_of_least_[query];
        least_[query] = keys.first, second_[query] = keys.second;
      } while (queries &= queries - 1);
    }
  }

  FACE3DX_INLINE void conclude(const packed::Tree& tree) {
    group.each([&](int part) {
      const TwoLeast keys = least_of_each(
          [&](int i) { return TwoLeast{least_[part * kLanes + i], second_[part * kLanes + i]}; });
      group.bound[part] = Floats(min(keys.second & ~kPlaceBits, Ints(group.bound[part])));
      best[part] = Floats(keys.first | kPlaceBits);
      store(place + part * kLanes, keys.first & kPlaceBits);
    });
    for (int query = 0; query < kGroupSize; ++query) {
      leaf[query] = leaf_of_least_[query][place[query] & (kLanes - 1)];
      place[query] = min(tree.leaves[leaf[query]].first + place[query], tree.size - 1);  // for NaN
    }
  }

  // Here the lanes hold the queries, and learn only which leaf is nearest.
  FACE3DX_INLINE void search_together(const packed::Tree& tree) {
    Packet<kGroupParts> packet = group;
    Floats least[kGroupParts];
    Ints firsts[kGroupParts];
    packet.each([&](int part) {
      least[part] = packet.bound[part];
      firsts[part] =
          gather<Ints>(load(leaf + part * kLanes), [&](int i) { return tree.leaves[i].first; });
    });
    descend(tree, packet, [&](const packed::Node& node) {
      Floats nearest[kGroupParts];
      packet.each([&](int part) { nearest[part] = splat(kInfinity); });
      for (int i = node.first, end = i + min(node.count, kLeafSize); i < end; ++i) {
        const Vectors point = {splat(tree.rows[0][i]), splat(tree.rows[1][i]),
                               splat(tree.rows[2][i])};
        packet.each([&](int part) {
          const Vectors offset = point - packet.query[part];
          nearest[part] = min(dot(offset, offset), nearest[part]);
        });
      }
      packet.each([&](int part) {
        firsts[part] = nearest[part] < least[part] ? splat(node.first) : firsts[part];
        const Floats runner_up = max(nearest[part], least[part]);
        least[part] = min(nearest[part], least[part]);
        packet.bound[part] =
            min(packet.bound[part], min(runner_up, beyond(least[part], packet.query[part])));
      });
    });
    packet.each([&](int part) {
      store(leaf + part * kLanes, firsts[part]), group.bound[part] = packet.bound[part];
    });
    for (std::int32_t& own : leaf) own = leaf_holding(tree, own);
    measure_own_leaves(tree);
  }

  static FACE3DX_INLINE int leaf_holding(const packed::Tree& tree, int place) {
    int first = 0;
    for (int count = tree.leaf_count; count > 1; count -= count / 2) {
      first += tree.leaves[first + count / 2].first <= place ? count / 2 : 0;
    }
    return first;
  }

  // For each query, what each lane has met.
  Ints least_[kGroupSize], second_[kGroupSize], leaf_of_least_[kGroupSize];
};

// Calls use(first, closest) for each group of `count` points, whose `index` is a guess at a leaf.
template <class Move, class Use>
FACE3DX_INLINE void find_closest(const packed::Tree& tree, const Point* points, int count,
                                 float limit, Move move, Use use) {
  for (int first = 0; first < count; first += kGroupSize) {
    Closest closest;
    closest.group.each([&](int part) {
      const Ints lanes = places_from(first + part * kLanes, count);
      const Vectors query = move(gather_xyz(points, lanes));
      closest.group.query[part].x = query.x, closest.group.query[part].y = query.y,
      closest.group.query[part].z = query.z;
      closest.group.bound[part] = splat(limit);
      store(closest.leaf + part * kLanes, gather_indices(points, lanes));
    });
    closest.find(tree);
    use(first, closest);
  }
}

}  // namespace
}  // namespace face3dx::kernels
