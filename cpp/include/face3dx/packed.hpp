// Single-precision records that the vector kernels read. Plain data only: an inline function
// here could be compiled for AVX-512 and then be the copy that the linker keeps for everyone.
#pragma once

#include <cstdint>

namespace face3dx::packed {

struct Point {
  float x, y, z;
  std::int32_t index;
};

// A leaf holds points [first, first + count). A branch has count 0 and children first, first + 1.
struct Node {
  float low[3], high[3];
  std::int32_t first, count;
};

// No tree is deeper than this, so that a search needs only a fixed stack.
constexpr int kMaxDepth = 96;

constexpr int kLeafSize = 32;

// The leaves again, as a wide tree: a bundle holds the boxes of consecutive leaves, or of
// consecutive bundles of the level below. Spare boxes are empty.
constexpr int kBundleSize = 16, kMaxLevels = 8;
struct Bundle {
  float low[3][kBundleSize], high[3][kBundleSize];
};

struct Tree {
  const Node* nodes;
  const Point* points;  // leaf by leaf; `index` is the place in the input
  std::int32_t size, leaves;
  const float* rows[3];  // the points' x, y and z again, each followed by kLeafSize spare values
  const std::int32_t* leaf_starts;   // and the end of the last leaf
  const Bundle* levels[kMaxLevels];  // from the leaves up
  int top_level;
};

// The plane normal . p = offset, and how much a point on it counts.
struct Facet {
  float x, y, z, offset, weight;
};

// A normal, with the mean curvature that goes with it.
struct Relief {
  float x, y, z, bend;
};

}  // namespace face3dx::packed
