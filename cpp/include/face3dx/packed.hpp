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

// Only a leaf of copies of one point is larger. Those are in the order of their indices.
constexpr int kLeafSize = 32;

// The leaves again, as a wide tree: a bundle holds the boxes of consecutive leaves, or of
// consecutive bundles of the level below, from number `first` on. Spare boxes are empty.
constexpr int kBundleSize = 16, kMaxLevels = 16;
struct Bundle {
  float low[3][kBundleSize], high[3][kBundleSize];
  std::int32_t first;
};

struct Tree {
  const Node* nodes;
  const Point* points;  // leaf by leaf; `index` is the place in the input
  const Node* leaves;   // in the order of their points
  std::int32_t size, leaf_count;
  // The points' x, y and z again, each followed by kLeafSize spare values. A point that repeats
  // another of its leaf may have an infinite x, so that it does not tie with that one.
  const float* rows[3];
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

// A piece of surface, where `present` is 1. Where there is none, every value is 0.
struct Surfel {
  float x, y, z, weight, normal_x, normal_y, normal_z, present;
};

// A stereographic projection about +z, of at least 2 x 2 cells: a direction d is at
// scale * (d.x, -d.y) / (1 + d.z) cells from the middle of the image.
struct Chart {
  float centre[3], scale;
  int rows, columns;
  const Surfel* cells;
};

}  // namespace face3dx::packed
