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

// A few packets of surfels go through each short stage together. In one long loop, each packet
// would wait for its own roots, quotients and cells.
class Projection {
 public:
  static constexpr int kSize = 64, kPackets = kSize / kLanes;

  FACE3DX_INLINE Projection(const ChartTile& tile, int first)
      : packets((min(kSize, tile.count - first) + kLanes - 1) / kLanes), tile_(tile) {
    for (int i = 0; i < packets; ++i) move(first + i * kLanes, pairs[i]);
    for (int i = 0; i < packets; ++i) project(i);
    for (int i = 0; i < packets; ++i) locate(i);
    for (int i = 0; i < packets * kLanes; ++i) interpolate(i);
    for (int i = 0; i < packets; ++i) pair_up(partners_ + i * kLanes, pairs[i]);
  }

  const int packets;
  Pairs pairs[kPackets];

 private:
  FACE3DX_INLINE void move(int first, Pairs& moved) const {
    const auto row = [&](int i) {
      return load(tile_.source + i * tile_.count + first, tile_.count - first);
    };
    moved.point = rotate(tile_.motion, {row(0), row(1), row(2)}) + splat(tile_.motion.shift);
    moved.normal = rotate(tile_.motion, {row(4), row(5), row(6)});
    moved.weight = row(3);
  }

  FACE3DX_INLINE void project(int packet) {
    const Vectors ray = pairs[packet].point - splat(tile_.chart.centre);
    const Floats stretch = tile_.chart.scale / (sqrt(dot(ray, ray)) + ray.z);
    across_[packet] = stretch * ray.x, up_[packet] = stretch * ray.y;
  }

  FACE3DX_INLINE void locate(int packet) {
    const float last_column = tile_.chart.columns - 1.0f, last_row = tile_.chart.rows - 1.0f;
    Floats x = last_column / 2 + across_[packet], y = last_row / 2 - up_[packet];
    const Ints inside = (x >= 0) & (x < last_column) & (y >= 0) & (y < last_row);
    const auto kept = [&](Floats values) { return Floats(Ints(values) & inside); };
    Pairs& own = pairs[packet];
    own.point = {kept(own.point.x), kept(own.point.y), kept(own.point.z)};
    own.weight = kept(own.weight), x = kept(x), y = kept(y);

    const Ints column = __builtin_convertvector(x, Ints), row = __builtin_convertvector(y, Ints);
    const Floats right = x - __builtin_convertvector(column, Floats);
    const Floats down = y - __builtin_convertvector(row, Floats);
    const int first = packet * kLanes;
    store(cells_ + first, row * tile_.chart.columns + column);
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

  static FACE3DX_INLINE void pair_up(const Surfel* partners, Pairs& own) {
    const Quads normal = gather_four([&](int lane) { return &partners[lane].normal_x; });
    const Floats inverse = Floats(Ints(1 / normal.fourth) & (normal.fourth >= 0.5f));
    const Quads point = gather_four([&](int lane) { return &partners[lane].x; });
    own.target_point = inverse * point.xyz, own.target_normal = inverse * normal.xyz;
    own.weight *= inverse * point.fourth;
  }

  const ChartTile tile_;
  Floats across_[kPackets], up_[kPackets];  // cells from the middle
  alignas(64) Surfel partners_[kSize];
  float shares_[4][kSize];
  std::int32_t cells_[kSize];
};

// Symmetric point to plane: along the mean of both normals.
void chart_sums(const ChartTile& tile, float scale, PlaneSums& sums) {
  const float sharpness = 1 / (scale * scale);
  PlaneLanes lanes;
  for (int first = 0; first < tile.count; first += Projection::kSize) {
    Projection some(tile, first);
    Floats residuals[Projection::kPackets];
    for (int i = 0; i < some.packets; ++i) {
      Pairs& pairs = some.pairs[i];
      pairs.normal = splat(0.5f) * (pairs.normal + pairs.target_normal);
      residuals[i] = dot(pairs.target_point - pairs.point, pairs.normal);
      pairs.weight *= robust_weight(residuals[i] * residuals[i] * sharpness);
    }
    for (int i = 0; i < some.packets; ++i) {
      lanes.add(some.pairs[i].point, some.pairs[i].normal, residuals[i], some.pairs[i].weight);
    }
  }
  lanes.add_to(sums);
}

void chart_residuals(const ChartTile& tile, float* measures) {
  for (int first = 0; first < tile.count; first += Projection::kSize) {
    const Projection some(tile, first);
    for (int i = 0, at = first; i < some.packets; ++i, at += kLanes) {
      const Pairs& pairs = some.pairs[i];
      const Vectors normal = normalized(pairs.target_normal), difference = normal - pairs.normal;
      const auto write = [&](int row, Floats values) {
        store(measures + row * tile.count + at, pairs.weight > 0 ? values : Floats{},
              tile.count - at);
      };
      write(0, dot(pairs.target_point - pairs.point, normal));
      write(1, dot(difference, difference)), write(2, pairs.weight);
    }
  }
}

}  // namespace
}  // namespace face3dx::kernels
