// The inner loops of rigid alignment: pair each point with a target, and sum what a step needs.
#pragma once

#include "traversal.hpp"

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

// The previous match bounds the search: between iterations a point moves less than the spacing.
void rematch(const IcpTile& tile) {
  for (int first = 0; first < tile.count; first += kSearchParts * kLanes) {
    Packet<kSearchParts> packet;
    Ints match[kSearchParts];
    packet.each([&](int part) {
      const Ints lanes = places_from(first + part * kLanes, tile.count);
      const Vectors point = rotate(tile.motion, gather_xyz(tile.source, lanes));
      packet.query[part] = point + splat(tile.motion.shift);
      match[part] = gather_indices(tile.source, lanes);
      const Vectors previous = gather_xyz(tile.target.points, match[part]) - packet.query[part];
      packet.bound[part] = min(dot(previous, previous), splat(tile.max_squared_distance));
    });
    traverse(tile.target, packet, [&](int part, Ints place, const Vectors& offset) {
      const Floats distance = dot(offset, offset);
      match[part] = distance < packet.bound[part] ? place : match[part];
      packet.bound[part] = min(distance, packet.bound[part]);
    });
    packet.each([&](int part) {
      const int start = first + part * kLanes;
      const Ints found = match[part];
      for (int lane = 0; lane < min(kLanes, tile.count - start); ++lane) {
        tile.source[start + lane].index = found[lane];
      }
    });
  }
}

void icp_sums(const IcpTile& tile, IcpSums& sums) {
  rematch(tile);
  PointLanes to_points;
  PlaneLanes to_planes;
  Floats pairs = {}, squared_distance = {};
  const float sharpness = tile.inverse_scale * tile.inverse_scale;
  for (int first = 0; first < tile.count; first += kLanes) {
    const Ints packet = places_from(first, tile.count);
    const Vectors point = rotate(tile.motion, gather_xyz(tile.source, packet));
    const Vectors query = point + splat(tile.motion.shift);
    const Ints match = gather_indices(tile.source, packet);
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
