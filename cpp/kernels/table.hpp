// The vector kernels' interface. Each works on one tile, on one thread, and allocates nothing.
#pragma once

#include <cstdint>

#include "face3dx/packed.hpp"

namespace face3dx::kernels {

using packed::Point, packed::Surfel;

constexpr int kMaxLanes = 16;
constexpr int kMaxNeighbours = 96;  // beyond this, a heap beats insertion into a sorted list
constexpr int kMaxTies = 32;        // candidates beyond the k nearest

struct NearestTile {
  packed::Tree tree;     // of at least k points
  const Point* queries;  // `index` is a leaf near each
  int count, k;
  int stride;                // of both results: a multiple of kMaxLanes, and at least count
  std::int32_t* candidates;  // indices, rank by rank: the k nearest, then any that nearly tie
  std::int32_t* counts;      // of each query's candidates; undecided if 0 or above k + kMaxTies
};

struct Motion {
  float rows[3][3], shift[3];
};

// The normal equations of a small turn and shift: the upper triangle, then the right-hand side.
struct PlaneSums {
  double values[6][7];
};

// Weighted sums over source points p and their gaps g to the target.
struct PointSums {
  double weight, p[3], g[3], pp[3][3], pg[3][3];
};

constexpr int kIcpTile = 512;

struct IcpTile {
  packed::Tree target;
  const Point* normals;  // in the tree's order; null for point to point
  Point* source;         // `index` is the last match's leaf, and is updated
  int count;             // at most kIcpTile
  Motion motion;         // sums are taken about motion.shift
  float max_squared_distance, inverse_scale;
};

struct IcpSums {
  PointSums point;
  PlaneSums plane;
  double pairs, squared_distance;
};

struct Patch {
  float offset[3], normal[3], direction[3], k1, k2, roughness, neighbours;
};

struct PatchTile {
  packed::Tree tree;
  const Point* point_normals;  // in the tree's order, or null
  const Point* centres;
  const Point* sides;  // needed with point_normals
  const float* radii;
  int count;
};

struct Field {
  float corner[3], inverse_cell;
  std::int32_t cells[3];
  const std::int32_t* nearest;
  const packed::Facet* facets;
  const packed::Relief*
      blanks;  // each facet's own curvature, and its normal with relief smoothed away
};

struct FieldTile {
  Field field;
  const Point* points;
  const packed::Relief* normals;
  int count;
  Motion motion;
  float scale;
};

// Weighted sums over the scene's points; "ours" is the shape's relief and "theirs" the scene's.
struct Products {
  float ours, theirs, both;
};
struct ReliefSums {
  float nearby;  // the weight that the points around the shape would have, had they all lain on it
  float weight, fit, our_bend, their_bend;
  Products leans, bends;
};

struct ChartTile {
  packed::Chart chart;
  const float* source;  // a row of `count` for each value of a surfel
  int count;
  Motion motion;
};

constexpr int kPanel = 16;  // columns of a product that are made together
constexpr int kShifts = 7;

// Up to kPanel output channels. A pixel's window is `lines` runs of `length` values.
struct ConvolutionTile {
  const float* image;
  std::int64_t image_stride;
  const std::int64_t* windows;  // where each starts
  int pixels, lines, length;
  const float *weights, *biases;  // kPanel for each value of a window; and kPanel
  float least;                    // of a result
  float* result;
  std::int64_t result_stride;
  int channels;
};

// A separable filter.
struct FilterTile {
  const float* image;
  int rows, columns;
  const float *down, *across;  // the middle taps, with the axis's length and kPanel on each side
  int reach;                   // beyond which they are 0
  float* scratch;              // rows * (columns + kPanel) floats
  float* result;
};

// The length and the rank are multiples of kPanel.
struct SubspaceTile {
  const float* rows;
  float* fits;  // of the last step; updated
  int count, length, rank;
  const float *modes, *transposed;  // kPanel columns of every row, then the next kPanel
  const float* shrinkage;           // for each row and mode
  float* coefficients;              // room for as many
  float scale;
};

// Of a row less the centre.
struct RowSums {
  double values, sizes;
};

struct RowTile {
  const float* a;
  const float* b;
  std::int64_t a_count, b_count, length;
  double* distances;  // added to
  std::int64_t distances_stride;
  float* scratch;                 // (a_count + kMaxBlock) * kRowChunk floats, aligned to 64 bytes
  const float* centre = nullptr;  // a row that is taken off every other
  RowSums* sums = nullptr;        // added to, with a centre: for a's rows, then b's
};
constexpr int kRowChunk = 1152, kMaxBlock = 8;

// `length` cells along an axis, `stride` apart, for each of `width` adjacent lines.
struct GridTile {
  float* cells;
  std::int64_t length, stride, width;
  float* scratch;  // 2 * length * kMaxLanes floats, aligned to 64 bytes
};

// Passes Manhattan distances on from each slice of a grid to the next, for slices [first, end).
struct Sweep {
  const std::uint8_t* occupied;  // if given, each slice is first transformed by itself
  float* distances;              // both point to slice 0
  const std::int64_t* sizes;     // the cells in a slice, in a slice of that, and so on
  int axes, way;                 // of a slice; and 1, or -1 if the slices lie backwards
  std::int64_t first, end;
};

struct Table {
  void (*nearest)(const NearestTile&);
  void (*icp_sums)(const IcpTile&, IcpSums&);
  void (*fit_normals)(const PatchTile&, Point*);
  void (*fit_patches)(const PatchTile&, Patch*);
  void (*field_sums)(const FieldTile&, PlaneSums&);
  ReliefSums (*relief_sums)(const FieldTile&);
  void (*chart_sums)(const ChartTile&, float scale, PlaneSums&);
  void (*chart_residuals)(const ChartTile&, float* measures);
  void (*convolve)(const ConvolutionTile&);
  void (*filter)(const FilterTile&);
  void (*shifted_products)(const std::int16_t* image, std::int64_t stride,
                           const std::int16_t* other, std::int64_t length, std::int32_t* products);
  void (*subspace_step)(const SubspaceTile&);
  void (*l1)(const RowTile&);
  void (*twice_larger)(const RowTile&);
  void (*squared_l2)(const RowTile&);
  void (*sum_l2)(const RowTile&);
  void (*sum_cosine)(const RowTile&);
  void (*byte_products)(const std::int8_t* rows, std::int64_t count, int length,
                        const std::int16_t* query, int padded_length, float* products);
  void (*scan_lines)(const std::uint8_t* occupied, std::int64_t lines, std::int64_t length,
                     float* distances);
  void (*sweep_manhattan)(const Sweep&);
  void (*spread_euclidean)(const GridTile&);
};

extern const Table baseline, avx2, avx512;

const Table& active();

}  // namespace face3dx::kernels
