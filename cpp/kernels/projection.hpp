// The inner loops of projective ICP: find each surfel's partner on a chart, and compare the two.
#pragma once

#include "alignment.hpp"

namespace face3dx::kernels {
namespace {

// Source surfels in the target's frame, and the target's surface in the same directions.
struct Pairs {
  Vectors point, normal, target_point, target_normal;
  Floats weight;  // 0 where either has no surface; all else is finite there
};

// A few packets of surfels go through each stage together, so that the long waits for roots and
// for the chart's cells overlap.
class Projection {
 public:
  static constexpr int kSize = 64;

  FACE3DX_INLINE Projection(const ChartTile& tile, int first)
      : count(min(kSize, tile.count - first)), tile_(tile), source_(tile.source + first) {
    for (int i = 0; i < count; i += kLanes) project(i);
    for (int i = 0; i < count; ++i) interpolate(i);
  }

  FACE3DX_INLINE Pairs pairs_from(int first) const {
    const auto at = [&](int lane) { return min(first + lane, count - 1); };
    const auto [point, weight] = gather_four([&](int lane) { return &partners_[at(lane)].x; });
    const auto [normal, present] =
        gather_four([&](int lane) { return &partners_[at(lane)].normal_x; });
    const Vectors own = gather_four([&](int lane) { return &source_[at(lane)].normal_x; }).xyz;
    const Floats inverse = present >= 0.5f ? 1 / present : Floats{};
    const Quads& moved = moved_[first / kLanes];
    return {moved.xyz, rotate(tile_.motion, own), inverse * point, inverse * normal,
            moved.fourth * inverse * weight};
  }

  const int count;

 private:
  FACE3DX_INLINE void project(int first) {
    const packed::Chart& chart = tile_.chart;
    const auto [given, weight] =
        gather_four([&](int lane) { return &source_[min(first + lane, count - 1)].x; });
    const Vectors point = rotate(tile_.motion, given) + splat(tile_.motion.shift);
    const Vectors ray = point - splat(chart.centre);
    const Floats stretch = chart.scale / (sqrt(dot(ray, ray)) + ray.z);
    const float last_column = chart.columns - 1.0f, last_row = chart.rows - 1.0f;
    const Floats x = last_column / 2 + stretch * ray.x, y = last_row / 2 - stretch * ray.y;
    const Ints inside =
        (x >= 0) & (x < last_column) & (y >= 0) & (y < last_row) & (first + lane_numbers() < count);
    moved_[first / kLanes] = {select(inside, point, Vectors{}), inside ? weight : Floats{}};

    const Floats safe_x = inside ? x : Floats{}, safe_y = inside ? y : Floats{};
    const Ints column = __builtin_convertvector(safe_x, Ints);
    const Ints row = __builtin_convertvector(safe_y, Ints);
    const Floats right = safe_x - __builtin_convertvector(column, Floats);
    const Floats down = safe_y - __builtin_convertvector(row, Floats);
    store(cells_ + first, row * chart.columns + column);
    store(shares_[0] + first, (1 - down) * (1 - right));
    store(shares_[1] + first, (1 - down) * right);
    store(shares_[2] + first, down * (1 - right));
    store(shares_[3] + first, down * right);
  }

  // Here the lanes hold one surfel's values. Empty cells add nothing, not even to `present`.
  FACE3DX_INLINE void interpolate(int i) {
    using Whole = float __attribute__((vector_size(sizeof(Surfel)), aligned(4), may_alias));
    const Whole* above = reinterpret_cast<const Whole*>(tile_.chart.cells + cells_[i]);
    const Whole* beneath = above + tile_.chart.columns;
    *reinterpret_cast<Whole*>(partners_ + i) =
        (shares_[0][i] * above[0] + shares_[1][i] * above[1]) +
        (shares_[2][i] * beneath[0] + shares_[3][i] * beneath[1]);
  }

  const ChartTile& tile_;
  const Surfel* const source_;
  Quads moved_[kSize / kLanes];
  Surfel partners_[kSize];
  float shares_[4][kSize];
  std::int32_t cells_[kSize];
};

template <class Visit>
FACE3DX_INLINE void for_each_pair(const ChartTile& tile, Visit visit) {
  for (int first = 0; first < tile.count; first += Projection::kSize) {
    const Projection some(tile, first);
    for (int i = 0; i < some.count; i += kLanes) visit(first + i, some.pairs_from(i));
  }
}

// Symmetric point to plane: along the mean of both normals.
void chart_sums(const ChartTile& tile, float scale, PlaneSums& sums) {
  PlaneLanes lanes;
  for_each_pair(tile, [&, sharpness = 1 / (scale * scale)](int, const Pairs& pairs) {
    const Vectors normal = splat(0.5f) * (pairs.normal + pairs.target_normal);
    const Floats residual = dot(pairs.target_point - pairs.point, normal);
    lanes.add(pairs.point, normal, residual,
              pairs.weight * robust_weight(residual * residual * sharpness));
  });
  lanes.add_to(sums);
}

void chart_residuals(const ChartTile& tile, float* measures) {
  for_each_pair(tile, [&](int first, const Pairs& pairs) {
    const Vectors normal = normalized(pairs.target_normal), difference = normal - pairs.normal;
    const Floats rows[3] = {dot(pairs.target_point - pairs.point, normal),
                            dot(difference, difference), pairs.weight};
    for (int row = 0; row < 3; ++row) {
      store(measures + row * tile.count + first, pairs.weight > 0 ? rows[row] : Floats{},
            tile.count - first);
    }
  });
}

}  // namespace
}  // namespace face3dx::kernels
