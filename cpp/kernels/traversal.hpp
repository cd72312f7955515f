// Takes a whole packet of queries through a KD-tree at once. Close queries visit the same nodes,
// so one branch and one load of each point serve every lane.
#pragma once

#include "vectors.hpp"

namespace face3dx::kernels {
namespace {

// A walk waits on its branches more than on its arithmetic, so a packet may span several vectors.
template <int kParts>
struct Packet {
  Vectors query[kParts];
  Floats bound[kParts];  // squared; a visitor may lower it

  template <class Work>
  static FACE3DX_INLINE void each(Work work) {
#pragma GCC unroll 4
    for (int part = 0; part < kParts; ++part) work(part);
  }
};

FACE3DX_INLINE Floats squared_distance(const packed::Node& node, Vectors query) {
  const auto outside = [&](int axis) {
    return query[axis] - min(max(query[axis], splat(node.low[axis])), splat(node.high[axis]));
  };
  const Vectors gap = {outside(0), outside(1), outside(2)};
  return dot(gap, gap);
}

constexpr int kMostLeaves = 64;

using Four = std::int32_t __attribute__((vector_size(16)));

// The numbers of the leaves that reach into the box around all of a packet's bounds, in order.
// The wide tree finds them with few branches, but gives up if they are many.
class NearLeaves {
 public:
  template <int kParts>
  FACE3DX_INLINE NearLeaves(const packed::Tree& tree, const Packet<kParts>& packet) {
    Floats low[3], high[3];
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = splat(kInfinity), high[axis] = splat(-kInfinity);
      packet.each([&](int part) {
        const Floats radius = sqrt(packet.bound[part]);
        low[axis] = min(low[axis], packet.query[part][axis] - radius);
        high[axis] = max(high[axis], packet.query[part][axis] + radius);
      });
      low[axis] = splat(lowest(low[axis])), high[axis] = splat(highest(high[axis]));
    }
    int count = 1;
    listed_[(tree.top_level + 1) % 2][0] = 0;
    for (int level = tree.top_level; level >= 0; --level) {
      const std::int32_t* const above = listed_[(level + 1) % 2];
      std::int32_t* const listed = listed_[level % 2];
      const int most = level > 0 ? kMostLeaves / 4 : kMostLeaves;
      int found = 0;
      for (int i = 0; i < count; ++i) {
        const packed::Bundle& bundle = tree.levels[level][above[i]];
        found = append(boxes_met(bundle, low, high), bundle.first, listed, found);
        if (found > most) return;
      }
      count = found;
    }
    count_ = count;
  }

  FACE3DX_INLINE bool complete() const { return count_ >= 0; }
  FACE3DX_INLINE const std::int32_t* begin() const { return listed_[0]; }
  FACE3DX_INLINE const std::int32_t* end() const { return listed_[0] + count_; }

 private:
  static FACE3DX_INLINE unsigned boxes_met(const packed::Bundle& bundle, const Floats* low,
                                           const Floats* high) {
    unsigned met = 0;
#pragma GCC unroll 4
    for (int first = 0; first < packed::kBundleSize; first += kLanes) {
      const auto gap = [&](int axis) {
        return max(load(bundle.low[axis] + first) - high[axis],
                   low[axis] - load(bundle.high[axis] + first));
      };
      met |= below(max(max(gap(0), gap(1)), gap(2)), splat(1e-30f)) << first;
    }
    return met;
  }

  // Adds first + i to the list for each bit i, by a table, since a loop's end would be
  // mispredicted.
  static FACE3DX_INLINE int append(unsigned bits, int first, std::int32_t* list, int count) {
#pragma GCC unroll 4
    for (int shift = 0; shift < packed::kBundleSize; shift += 4) {
      const unsigned nibble = bits >> shift & 15;
      const Four numbers = __builtin_bit_cast(Four, kSetBits<4>.places[nibble]) + (first + shift);
      __builtin_memcpy(list + count, &numbers, sizeof numbers);
      count += kSetBits<4>.counts[nibble];
    }
    return count;
  }

  int count_ = -1;
  std::int32_t listed_[2][kMostLeaves + packed::kBundleSize];
};

template <int kParts>
struct Approach {
  const packed::Node* node;
  Floats distance[kParts];

  FACE3DX_INLINE void measure(const packed::Node* to, const Packet<kParts>& packet) {
    node = to;
    packet.each([&](int part) { distance[part] = squared_distance(*to, packet.query[part]); });
  }
  FACE3DX_INLINE bool wanted(const Packet<kParts>& packet) const {
    unsigned lanes = 0;
    packet.each([&](int part) { lanes |= below(distance[part], packet.bound[part]); });
    return lanes != 0;
  }
};

// Calls visit(leaf) for every leaf that may be within the bound of some lane, nearest first.
template <int kParts, class Visit>
FACE3DX_INLINE void descend(const packed::Tree& tree, const Packet<kParts>& packet, Visit visit) {
  Approach<kParts> waiting[packed::kMaxDepth];
  int depth = 0;
  const packed::Node* node = tree.nodes;
  while (true) {
    if (node->count == 0) {
      Approach<kParts> left, right;
      left.measure(tree.nodes + node->first, packet), right.measure(left.node + 1, packet);
      const bool want_left = left.wanted(packet), want_right = right.wanted(packet);
      if (want_left && want_right) {
        const bool right_first = right.distance[0][0] < left.distance[0][0];
        Approach<kParts>& later = waiting[depth++];
        later.node = left.node + !right_first;
        packet.each([&](int part) {
          later.distance[part] = right_first ? left.distance[part] : right.distance[part];
        });
        node = left.node + right_first;
        continue;
      }
      if (want_left || want_right) {
        node = left.node + want_right;
        continue;
      }
    } else {
      visit(*node);
    }
    do {
      if (depth == 0) return;
    } while (!waiting[--depth].wanted(packet));
    node = waiting[depth].node;
  }
}

// The same for a packet whose bounds are already close, which needs no descent.
template <class Visit>
FACE3DX_INLINE void traverse(const packed::Tree& tree, const Packet<1>& packet, Visit visit) {
  const NearLeaves near(tree, packet);
  if (!near.complete()) return descend(tree, packet, visit);
  Approach<1> leaves[kMostLeaves + 1];
  std::int32_t keys[kMostLeaves + kLanes], order[kMostLeaves];
  int count = 0;
  for (const std::int32_t leaf : near) {
    Approach<1> next;
    next.measure(tree.leaves + leaf, packet);
    leaves[count] = next;
    keys[count] = (__builtin_bit_cast(std::int32_t, sum(next.distance[0])) & -kMostLeaves) | count;
    count += next.wanted(packet);
  }
  // A sort without branches: each key's rank is the number of smaller ones.
  for (int first = 0; first < count; first += kLanes) {
    const Ints mine = load(keys + first);
    Ints ranks = {};
    for (int i = 0; i < count; ++i) ranks -= keys[i] < mine;
    for (int lane = 0; lane < min(kLanes, count - first); ++lane) order[ranks[lane]] = first + lane;
  }
  for (int i = 0; i < count; ++i) {
    if (leaves[order[i]].wanted(packet)) visit(*leaves[order[i]].node);
  }
}

}  // namespace
}  // namespace face3dx::kernels
