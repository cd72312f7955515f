// Fits a quadric height function to the points around each centre, one centre in each lane.
// Lengths are in units of the lane's radius, which keeps single precision well conditioned.
#pragma once

#include "neighbourhoods.hpp"

namespace face3dx::kernels {
namespace {

struct Frame {
  Vectors u, v, normal;
};

// The eigenvector of the smallest eigenvalue is the dominant one of the adjugate, which repeated
// squaring finds without a branch.
FACE3DX_INLINE Vectors least_spread_direction(Vectors a, Vectors b, Vectors c) {
  // With no plane to go by, the ridge picks z.
  const Floats trace = a.x + b.y + c.z + 1e-12f;
  a = (1 / trace) * a, b = (1 / trace) * b, c = (1 / trace) * c;
  a.x += 3e-6f, b.y += 2e-6f, c.z += 1e-6f;
  Vectors x = cross(b, c), y = cross(c, a), z = cross(a, b);
  for (int squaring = 0; squaring < 6; ++squaring) {
    const Floats shrink = 1 / max(abs(x.x) + abs(y.y) + abs(z.z), splat(1e-30f));
    const Vectors p = shrink * x, q = shrink * y, r = shrink * z;
    x = {dot(p, p), dot(p, q), dot(p, r)};
    y = {x.y, dot(q, q), dot(q, r)};
    z = {x.z, y.z, dot(r, r)};
  }
  const Vectors column = select(z.z >= max(x.x, y.y), z, select(x.x >= y.y, x, y));
  return select(dot(column, column) > 0, normalized(column), {Floats{}, Floats{}, splat(1.0f)});
}

FACE3DX_INLINE Vectors perpendicular(Vectors n) {
  return normalized(select(abs(n.x) < 0.7f, {Floats{}, n.z, -n.y}, {-n.z, Floats{}, n.x}));
}

struct PlaneMoments {
  Floats total, x, y, z, xx, xy, xz, yy, yz, zz;

  FACE3DX_INLINE void add(const Vectors& p, Floats weight) {
    const Vectors w = weight * p;
    total += weight, x += w.x, y += w.y, z += w.z;
    xx = fma(w.x, p.x, xx), xy = fma(w.x, p.y, xy), xz = fma(w.x, p.z, xz);
    yy = fma(w.y, p.y, yy), yz = fma(w.y, p.z, yz), zz = fma(w.z, p.z, zz);
  }
};

FACE3DX_INLINE Frame tangent_frame(Neighbourhoods& around) {
  const auto [total, x, y, z, xx, xy, xz, yy, yz, zz] = around.sum<PlaneMoments>(
      [](PlaneMoments& sums, int, const Vectors& p, Floats weight) { sums.add(p, weight); });
  const Vectors moment = {x, y, z};
  const Vectors mean = (1 / max(total, splat(1e-20f))) * moment;
  const Vectors normal = least_spread_direction(Vectors{xx, xy, xz} - mean.x * moment,
                                                Vectors{xy, yy, yz} - mean.y * moment,
                                                Vectors{xz, yz, zz} - mean.z * moment);
  const Vectors u = perpendicular(normal);
  return {u, cross(normal, u), normal};
}

// h = c[0] + c[1] u + c[2] v + c[3] u^2 + c[4] u v + c[5] v^2
struct Quadric {
  Floats c[6], mean_squared_error;
};

constexpr int kPowerU[6] = {0, 1, 0, 2, 1, 0}, kPowerV[6] = {0, 0, 1, 0, 1, 2};

struct QuadricMoments {
  Floats powers[15], heights[6], squared_heights;

  // The sum of u^i v^j.
  FACE3DX_INLINE Floats& of(int i, int j) { return powers[(i + j) * (i + j + 1) / 2 + j]; }

  FACE3DX_INLINE void add(Floats u, Floats v, Floats h, Floats weight) {
    const Floats uu = u * u, uv = u * v, vv = v * v;
    const Floats w[6] = {weight, weight * u, weight * v, weight * uu, weight * uv, weight * vv};
#pragma GCC unroll 6
    for (int i = 0; i < 6; ++i) powers[i] += w[i], heights[i] = fma(w[i], h, heights[i]);
    of(3, 0) = fma(w[3], u, of(3, 0)), of(2, 1) = fma(w[3], v, of(2, 1));
    of(1, 2) = fma(w[5], u, of(1, 2)), of(0, 3) = fma(w[5], v, of(0, 3));
    of(4, 0) = fma(w[3], uu, of(4, 0)), of(3, 1) = fma(w[3], uv, of(3, 1));
    of(2, 2) = fma(w[3], vv, of(2, 2)), of(1, 3) = fma(w[5], uv, of(1, 3));
    of(0, 4) = fma(w[5], vv, of(0, 4));
    squared_heights = fma(weight * h, h, squared_heights);
  }
};

FACE3DX_INLINE Quadric fit_quadric(Neighbourhoods& around, const Frame& frame) {
  QuadricMoments moments = around.sum<QuadricMoments>(
      [&](QuadricMoments& sums, int centre, const Vectors& p, Floats weight) {
        const auto along = [&](const Vectors& axis) { return dot(p, splat(axis, centre)); };
        sums.add(along(frame.u), along(frame.v), along(frame.normal), weight);
      });
  auto& [powers, heights, squared_heights] = moments;

  // Gauss-Jordan. A term that the points do not determine, as on a line, is left at 0.
  const Floats total = powers[0];
  Floats system[6][7], inverse_pivot[6];
#pragma GCC unroll 6
  for (int i = 0; i < 6; ++i) {
#pragma GCC unroll 6
    for (int j = 0; j < 6; ++j) {
      system[i][j] = moments.of(kPowerU[i] + kPowerU[j], kPowerV[i] + kPowerV[j]);
    }
    system[i][6] = heights[i];
  }
#pragma GCC unroll 6
  for (int i = 0; i < 6; ++i) {
    const Floats noise =
        fma(splat(1e-4f), moments.of(2 * kPowerU[i], 2 * kPowerV[i]), 1e-10f * total);
    inverse_pivot[i] = system[i][i] > noise + 1e-30f ? 1 / system[i][i] : Floats{};
#pragma GCC unroll 6
    for (int row = 0; row < 6; ++row) {
      if (row == i) continue;
      const Floats ratio = system[row][i] * inverse_pivot[i];
      for (int j = i + 1; j < 7; ++j) system[row][j] -= ratio * system[i][j];
    }
  }
  Quadric quadric;
  for (int i = 0; i < 6; ++i) {
    quadric.c[i] = system[i][6] * inverse_pivot[i];
    squared_heights -= quadric.c[i] * heights[i];
  }
  quadric.mean_squared_error = max(squared_heights, Floats{}) / max(total, splat(1e-20f));
  return quadric;
}

struct Bending {
  Vectors normal, direction;
  Floats k1, k2;
};

// The second fundamental form at u = v = 0, in an orthonormal basis of the tangent plane.
FACE3DX_INLINE Bending principal_curvatures(const Quadric& quadric, const Frame& frame) {
  const Floats* c = quadric.c;
  const Vectors normal = normalized(frame.normal - c[1] * frame.u - c[2] * frame.v);
  const Vectors s = normalized(frame.u + c[1] * frame.normal), t = cross(normal, s);
  const auto form = [&](Vectors a, Vectors b) {
    const Floats au = dot(a, frame.u), av = dot(a, frame.v);
    const Floats bu = dot(b, frame.u), bv = dot(b, frame.v);
    return -dot(normal, frame.normal) *
           (2 * c[3] * au * bu + c[4] * (au * bv + av * bu) + 2 * c[5] * av * bv);
  };
  const Floats ss = form(s, s), st = form(s, t), tt = form(t, t);
  const Floats mean = 0.5f * (ss + tt), half = 0.5f * (ss - tt);
  const Floats spread = sqrt(half * half + st * st);
  const Vectors along =
      select(half >= 0, (spread + half) * s + st * t, st * s + (spread - half) * t);
  return {normal, select(spread > 1e-15f, normalized(along), s), mean + spread, mean - spread};
}

// With fewer than three points there is no plane, and the normal is zero.
void fit_normals(const PatchTile& tile, Point* normals) {
  for (int first = 0; first < tile.count; first += kLanes) {
    Neighbourhoods around(tile, first);
    const Vectors fitted = tangent_frame(around).normal;
    const Vectors normal = select(around.sizes() >= 3, fitted, Vectors{});
    for (int lane = 0; lane < min(kLanes, tile.count - first); ++lane) {
      normals[first + lane] = {normal.x[lane], normal.y[lane], normal.z[lane], 0};
    }
  }
}

void fit_patches(const PatchTile& tile, Patch* patches) {
  for (int first = 0; first < tile.count; first += kLanes) {
    Neighbourhoods around(tile, first);
    const Frame frame = tangent_frame(around);
    const Quadric quadric = fit_quadric(around, frame);
    const Bending bending = principal_curvatures(quadric, frame);

    const Vectors offset = (quadric.c[0] * around.radius) * frame.normal;
    // Bending that is only rounding would give a plane a random shape index.
    const Floats unit = max(bending.k1, -bending.k2) > 1e-4f ? 1 / around.radius : Floats{};
    const Floats k1 = unit * bending.k1 + 0, k2 = unit * bending.k2 + 0;  // + 0: never -0
    const Floats roughness = sqrt(quadric.mean_squared_error) * around.radius;
    for (int lane = 0; lane < min(kLanes, tile.count - first); ++lane) {
      Patch& patch = patches[first + lane];
      for (int axis = 0; axis < 3; ++axis) {
        patch.offset[axis] = offset[axis][lane];
        patch.normal[axis] = bending.normal[axis][lane];
        patch.direction[axis] = bending.direction[axis][lane];
      }
      patch.k1 = k1[lane], patch.k2 = k2[lane];
      patch.roughness = roughness[lane],
      patch.neighbours = static_cast<float>(around.sizes()[lane]);
    }
  }
}

}  // namespace
}  // namespace face3dx::kernels
