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

// Calls visit(part, place, offset from the query) for every point that may be within the bound of
// some lane. The place is the same in each lane.
template <int kParts, class Visit>
FACE3DX_INLINE void traverse(const packed::Tree& tree, const Packet<kParts>& packet, Visit visit) {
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
      Ints places = splat(node->first);
      const Point* const end = tree.points + node->first + node->count;
      for (const Point* point = tree.points + node->first; point < end; ++point, places += 1) {
        const Vectors at = splat(*point);
        packet.each([&](int part) { visit(part, places, at - packet.query[part]); });
      }
    }
    do {
      if (depth == 0) return;
    } while (!waiting[--depth].wanted(packet));
    node = waiting[depth].node;
  }
}

}  // namespace
}  // namespace face3dx::kernels
