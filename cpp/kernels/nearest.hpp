// Candidates for the k nearest points: those that are nearest in single precision, and any other
// that rounding may have put behind them.
#pragma once

#include "closest.hpp"

namespace face3dx::kernels {
namespace {

// A point beyond this squared distance is surely further than one at the given one. A distance is
// rounded by a few units in the last place of itself and of the query's coordinates, or underflows.
FACE3DX_INLINE Floats clear_of(Floats squared_distance, const Vectors& query) {
  constexpr float kRounding = 0x1p-20f, kUnderflow = 2e-17f;
  const Floats slack = kRounding * (abs(query.x) + abs(query.y) + abs(query.z)) + kUnderflow;
  const Floats radius = fma(sqrt(squared_distance), splat(1 + kRounding), slack);
  return radius * radius;
}

FACE3DX_INLINE void add_candidate(const NearestTile& tile, int query, std::int32_t index) {
  const int rank = tile.counts[query]++;
  if (rank < tile.k + kMaxTies) tile.candidates[rank * tile.stride + query] = index;
}

// Makes candidates of all the points within a squared distance of one query.
void list_ties(const NearestTile& tile, int query, float bound) {
  const packed::Tree& tree = tile.tree;
  const Packet<1> packet = {{splat(tile.queries[query])}, {splat(bound)}};
  tile.counts[query] = 0;
  const NearLeaves near(tree, packet);
  if (!near.complete()) return;
  for (const std::int32_t number : near) {
    const packed::Node& leaf = tree.leaves[number];
    std::uint64_t tied = 0;
    for (int i = 0; i < kLeafSize; i += kLanes) {
      const auto row = [&](int axis) { return load(tree.rows[axis] + leaf.first + i); };
      const Vectors gap = packet.query[0] - Vectors{row(0), row(1), row(2)};
      tied |= below(dot(gap, gap), packet.bound[0]) << i;
    }
    for (tied &= (1ull << min(leaf.count, kLeafSize)) - 1; tied; tied &= tied - 1) {
      add_candidate(tile, query, tree.points[leaf.first + __builtin_ctzll(tied)].index);
    }
  }
}

void nearest_one(const NearestTile& tile) {
  find_closest(
      tile.tree, tile.queries, tile.count, kInfinity, [](const Vectors& query) { return query; },
      [&](int first, const Closest& closest) {
        for (int i = 0; i < kGroupSize; ++i) {
          tile.candidates[first + i] = tile.tree.points[closest.place[i]].index;
          tile.counts[first + i] = 1;
        }
        closest.group.each([&](int part) {
          const Floats needed = clear_of(closest.best[part], closest.group.query[part]);
          const unsigned clear = below(needed, closest.group.bound[part]);
          for (unsigned tied = clear ^ ((1 << kLanes) - 1); tied; tied &= tied - 1) {
            const int lane = __builtin_ctz(tied), query = first + part * kLanes + lane;
            if (query < tile.count) list_ties(tile, query, needed[lane]);
          }
        });
      });
}

// A packet's search. Each point that is within the bound of some lane is given a number, and its
// keys are its squared distances with that number in the lowest bits. So a sorted list of keys
// needs only minima and maxima, and says which points it holds.
class Nearest {
 public:
  FACE3DX_INLINE Nearest(const NearestTile& tile, int first) : tile_(tile), first_(first) {
    const Vectors query = gather_xyz(tile.queries, places_from(first, tile.count));
    packet_ = {{query}, {splat(kInfinity)}};
    for (int rank = 0; rank < tile.k; ++rank) least_[rank] = splat(kNoKey);
  }

  FACE3DX_INLINE void find() {
    for (int i = first_; i < min(first_ + kLanes, tile_.count); ++i) {
      const int leaf = tile_.queries[i].index;
      if (i == first_ || leaf != tile_.queries[i - 1].index) bound_by_points_around(leaf);
    }
    // Their own leaf first, so that fewer others are listed.
    const int middle = min(first_ + kLanes / 2, tile_.count - 1);
    const packed::Node& own = tile_.tree.leaves[tile_.queries[middle].index];
    visit(own);
    traverse(tile_.tree, packet_, [&](const packed::Node& leaf) {
      if (leaf.first != own.first) visit(leaf);
    });
    for (int i = 0; i < kTogether; ++i) keys_[count_ + i] = splat(kNoKey);
    rank_until(count_ + kTogether - 1);
    conclude();
  }

 private:
  static constexpr std::int32_t kNumbers = 1024, kNumberBits = kNumbers - 1;
  static constexpr int kTogether = 4;  // keys that share one pass over the sorted list

  FACE3DX_INLINE Floats squared_distance_to(const Point& point) const {
    const Vectors offset = splat(point) - packet_.query[0];
    return dot(offset, offset);
  }

  // A NaN, as kNoKey is, changes nothing.
  FACE3DX_INLINE void lower_bound_to(Floats squared_distance) {
    packet_.bound[0] = min(clear_of(squared_distance, packet_.query[0]), packet_.bound[0]);
  }

  // The furthest of any k points is a bound, and those stored around a near leaf give a good one.
  FACE3DX_INLINE void bound_by_points_around(int leaf) {
    const packed::Tree& tree = tile_.tree;
    const int middle = tree.leaves[leaf].first + tree.leaves[leaf].count / 2;
    const Point* points = tree.points + max(min(middle - tile_.k / 2, tree.size - tile_.k), 0);
    Floats furthest = {};
    for (int i = 0; i < tile_.k; ++i) furthest = max(furthest, squared_distance_to(points[i]));
    lower_bound_to(furthest);
  }

  FACE3DX_INLINE void visit(const packed::Node& leaf) {
    const int size = leaf.count > kLeafSize ? min(leaf.count, tile_.k) : leaf.count;
    if (count_ + size > kNumbers) {  // the lanes are too far apart; this ends the search
      packet_.bound[0] = Floats{};
      return;
    }
    const Point* const points = tile_.tree.points + leaf.first;
    const Floats bound = packet_.bound[0];
    int count = count_;
#pragma GCC unroll 2
    for (int i = 0; i < size; ++i) {
      const Floats distance = squared_distance_to(points[i]);
      keys_[count] = Ints(distance), indices_[count] = points[i].index;
      count += below(distance, bound) != 0;
    }
    count_ = count;
    rank_until(count);
  }

  // Newcomers sink through the sorted list, and push out each entry that is further.
  FACE3DX_INLINE void rank_until(int end) {
    const int k = tile_.k;
    for (; ranked_ + kTogether <= end; ranked_ += kTogether) {
      Ints keys[kTogether];
      const Ints number = splat(ranked_);
#pragma GCC unroll 8
      for (int i = 0; i < kTogether; ++i)
        keys[i] = (keys_[ranked_ + i] & ~kNumberBits) | (number + i);
#pragma GCC unroll 2
      for (int rank = 0; rank < k; ++rank) {
        Ints held = least_[rank];
#pragma GCC unroll 8
        for (Ints& key : keys) {
          const Ints further = max(key, held);
          held = min(key, held), key = further;
        }
        least_[rank] = held;
      }
    }
    lower_bound_to(Floats(least_[k - 1] | kNumberBits));
  }

  FACE3DX_INLINE void conclude() {
    const int k = tile_.k, stride = tile_.stride;
    std::int32_t* const candidates = tile_.candidates + first_;
    const Floats bound = packet_.bound[0];
    store(tile_.counts + first_, (bound > 0) & k);
    if (bound[0] == 0) return;
    for (int rank = 0; rank < k; ++rank) {
      for (int lane = 0; lane < kLanes; ++lane) {
        candidates[rank * stride + lane] = indices_[least_[rank][lane] & kNumberBits];
      }
    }
    const Ints last = least_[k - 1];
    Ints number = {};
    for (int i = 0; i < count_; ++i, number += 1) {
      const Ints left_out = ((keys_[i] & ~kNumberBits) | number) > last;
      for (unsigned tied = below(Floats(keys_[i]), Floats(left_out & Ints(bound))); tied;
           tied &= tied - 1) {
        add_candidate(tile_, first_ + __builtin_ctz(tied), indices_[i]);
      }
    }
  }

  const NearestTile& tile_;
  const int first_;
  int count_ = 0, ranked_ = 0;
  Packet<1> packet_;
  Ints least_[kMaxNeighbours], keys_[kNumbers + kTogether];
  std::int32_t indices_[kNumbers];
};

void nearest(const NearestTile& tile) {
  if (tile.k == 1) return nearest_one(tile);
  for (int first = 0; first < tile.count; first += kLanes) Nearest(tile, first).find();
}

}  // namespace
}  // namespace face3dx::kernels
