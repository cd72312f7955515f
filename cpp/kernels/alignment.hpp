// The inner loops of rigid alignment: pair each point with a target, and sum what a step needs.
#pragma once

#include "closest.hpp"

namespace face3dx::kernels {
namespace {

// Geman-McClure, for a squared residual in units of the robust scale.
FACE3DX_INLINE Floats robust_weight(Floats squared) { return 1 / ((1 + squared) * (1 + squared)); }

struct PlaneLanes {
  Floats values[6][7] = {};

  // `gap` is how far `point` must move along `normal`.
  FACE3DX_INLINE void add(Vectors point, Vectors normal, Floats gap, Floats weight) {
    const Vectors lever = cross(point, normal);
    const Floats row[7] = {lever.x, lever.y, lever.z, normal.x, normal.y, normal.z, gap};
#pragma GCC unroll 6
    for (int i = 0; i < 6; ++i) {
#pragma GCC unroll 7
      for (int j = i; j < 7; ++j) values[i][j] = fma(weight * row[i], row[j], values[i][j]);
    }
  }

  void add_to(PlaneSums& sums) const {
    for (int i = 0; i < 6; ++i) {
      for (int j = i; j < 7; ++j) sums.values[i][j] += sum(values[i][j]);
    }
  }
};

struct PointLanes {
  Floats total = {}, p[3] = {}, g[3] = {}, pp[3][3] = {}, pg[3][3] = {};

  FACE3DX_INLINE void add(Vectors point, Vectors gap, Floats weight) {
    total += weight;
#pragma GCC unroll 3
    for (int i = 0; i < 3; ++i) {
      p[i] = fma(weight, point[i], p[i]);
      g[i] = fma(weight, gap[i], g[i]);
#pragma GCC unroll 3
      for (int j = 0; j < 3; ++j) {
        // Kept exactly symmetric, so that its rounding cannot pass for a turn.
        if (j >= i) pp[i][j] = fma(weight * point[i], point[j], pp[i][j]);
        pg[i][j] = fma(weight * point[i], gap[j], pg[i][j]);
      }
    }
  }

  void add_to(PointSums& sums) const {
    sums.weight += sum(total);
    for (int i = 0; i < 3; ++i) {
      sums.p[i] += sum(p[i]);
      sums.g[i] += sum(g[i]);
      for (int j = 0; j < 3; ++j) {
        sums.pp[i][j] += sum(pp[min(i, j)][max(i, j)]);
        sums.pg[i][j] += sum(pg[i][j]);
      }
    }
  }
};

// The previous match's leaf bounds the search: between iterations a point moves very little.
void rematch(const IcpTile& tile, std::int32_t* matches) {
  const auto move = [&](const Vectors& p) {
    return rotate(tile.motion, p) + splat(tile.motion.shift);
  };
  find_closest(tile.target, tile.source, tile.count, tile.max_squared_distance, move,
               [&](int first, const Closest& closest) {
                 __builtin_memcpy(matches + first, closest.place, sizeof closest.place);
                 for (int i = 0; i < min(kGroupSize, tile.count - first); ++i)
                   tile.source[first + i].index = closest.leaf[i];
               });
}

void icp_sums(const IcpTile& tile, IcpSums& sums) {
  std::int32_t matches[kIcpTile];
  rematch(tile, matches);
  PointLanes to_points;
  PlaneLanes to_planes;
  Floats pairs = {}, squared_distance = {};
  const float sharpness = tile.inverse_scale * tile.inverse_scale;
  for (int first = 0; first < tile.count; first += kLanes) {
    const Ints packet = places_from(first, tile.count);
    const Vectors point = rotate(tile.motion, gather_xyz(tile.source, packet));
    const Vectors query = point + splat(tile.motion.shift);
    const Ints match = load(matches + first);
    const Vectors gap = gather_xyz(tile.target.points, match) - query;
    const Floats squared = dot(gap, gap);
    const Ints paired =
        (squared < tile.max_squared_distance) & (first + lane_numbers() < tile.count);
    const Floats counted = paired ? splat(1.0f) : Floats{};
    pairs += counted;
    squared_distance += paired ? squared : Floats{};
    if (tile.normals) {
      const Vectors normal = gather_xyz(tile.normals, match);
      const Floats along = dot(gap, normal);
      to_planes.add(point, normal, along, counted * robust_weight(along * along * sharpness));
    } else {
      to_points.add(point, gap, counted * robust_weight(squared * sharpness));
    }
  }
  tile.normals ? to_planes.add_to(sums.plane) : to_points.add_to(sums.point);
  sums.pairs += sum(pairs);
  sums.squared_distance += sum(squared_distance);
}

}  // namespace
}  // namespace face3dx::kernels
