// Takes a whole packet of queries through a KD-tree at once. Close queries visit the same nodes,
// so one branch and one load of each point serve every lane.
#pragma once

#include "vectors.hpp"

namespace face3dx::kernels {
namespace {

FACE3DX_INLINE Floats squared_distance(const packed::Node& node, Vectors query) {
  const auto outside = [&](int axis) {
    return query[axis] - min(max(query[axis], splat(node.low[axis])), splat(node.high[axis]));
  };
  const Vectors gap = {outside(0), outside(1), outside(2)};
  return dot(gap, gap);
}

// Calls visit(place, offset from the query) for every point that may be within `bound` (squared)
// of some lane. The visitor may lower the bound as it goes.
template <class Visit>
FACE3DX_INLINE void traverse(packed::Tree tree, Vectors query, const Floats& bound, Visit visit) {
  Floats waiting_distances[packed::kMaxDepth];
  const packed::Node* waiting[packed::kMaxDepth];
  int depth = 0;
  const packed::Node* node = tree.nodes;
  while (true) {
    if (node->count == 0) {
      const packed::Node* children = tree.nodes + node->first;
      const Floats left = squared_distance(children[0], query);
      const Floats right = squared_distance(children[1], query);
      const unsigned want_left = below(left, bound), want_right = below(right, bound);
      if (want_left && want_right) {
        const bool right_first = below(right, left) >> (kLanes / 2) & 1;
        waiting_distances[depth] = right_first ? left : right;
        waiting[depth++] = children + !right_first;
        node = children + right_first;
        continue;
      }
      if (want_left || want_right) {
        node = children + (want_left == 0);
        continue;
      }
    } else {
      const int end = node->first + node->count;
      for (int place = node->first; place < end; ++place) {
        visit(place, splat(tree.points[place]) - query);
      }
    }
    do {
      if (depth == 0) return;
      node = waiting[--depth];
    } while (!below(waiting_distances[depth], bound));
  }
}

}  // namespace
}  // namespace face3dx::kernels
