// Fits a quadric height function to the points around each centre, one centre in each lane.
// Lengths are in units of the lane's radius, which keeps single precision well conditioned.
#pragma once

#include "traversal.hpp"

namespace face3dx::kernels {
namespace {

// The points that are in range of any lane. They are listed first, so that the sums over them
// need no branch; the list serves the second pass too, unless it has overflowed.
class Neighbourhood {
 public:
  FACE3DX_INLINE Neighbourhood(const PatchTile& tile, Ints lanes)
      : radius(gather<Floats>(lanes, [&](int i) { return tile.radii[i]; })),
        tile_(tile),
        packet_{{gather_xyz(tile.centres, lanes)}, {radius * radius}},
        side_(tile.point_normals ? gather_xyz(tile.sides, lanes) : Vectors{}) {}

  // Calls visit(offset, weight). The weight falls smoothly to 0 at the radius.
  template <class Visit>
  FACE3DX_INLINE void for_each(Visit visit) {
    int count = kept_;
    if (count < 0) {
      bool whole = true;
      count = 0;
      traverse(tile_.tree, packet_, [&](const packed::Node& leaf) {
        for (int place = leaf.first, end = place + leaf.count; place < end; ++place) {
          const Vectors offset = splat(tile_.tree.points[place]) - packet_.query[0];
          listed_[count] = place;
          count += below(dot(offset, offset), packet_.bound[0]) != 0;
          if (__builtin_expect(count == kRoom, false))
            over_list(count, visit), count = 0, whole = false;
        }
      });
      if (whole) kept_ = count;
    }
    over_list(count, visit);
  }

  const Floats radius;

 private:
  template <class Visit>
  FACE3DX_INLINE void over_list(int count, Visit visit) const {
    const Floats inverse = 1 / radius;
    for (int i = 0; i < count; ++i) {
      const Vectors offset = inverse * (splat(tile_.tree.points[listed_[i]]) - packet_.query[0]);
      const Floats weight = 1 - dot(offset, offset);
      Ints counts = weight > 0;
      if (tile_.point_normals) counts &= dot(splat(tile_.point_normals[listed_[i]]), side_) > 0;
      visit(select(counts, offset, Vectors{}), counts ? weight : Floats{});
    }
  }

  static constexpr int kRoom = 2048;

  const PatchTile& tile_;
  const Packet<1> packet_;
  const Vectors side_;
  int kept_ = -1;
  std::int32_t listed_[kRoom];
};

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

FACE3DX_INLINE Frame tangent_frame(Neighbourhood& around, Floats& neighbours) {
  Floats total = {}, xx = {}, xy = {}, xz = {}, yy = {}, yz = {}, zz = {};
  Vectors moment = {};
  Ints count = {};
  around.for_each([&](const Vectors& p, Floats weight) {
    const Vectors w = weight * p;
    count -= weight > 0;
    total += weight;
    moment = moment + w;
    xx = fma(w.x, p.x, xx), xy = fma(w.x, p.y, xy), xz = fma(w.x, p.z, xz);
    yy = fma(w.y, p.y, yy), yz = fma(w.y, p.z, yz), zz = fma(w.z, p.z, zz);
  });
  neighbours = __builtin_convertvector(count, Floats);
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

FACE3DX_INLINE Quadric fit_quadric(Neighbourhood& around, const Frame& frame) {
  constexpr int kPowerU[6] = {0, 1, 0, 2, 1, 0}, kPowerV[6] = {0, 0, 1, 0, 1, 2};
  Floats moments[5][5] = {}, heights[6] = {}, squared_heights = {};
  around.for_each([&](const Vectors& p, Floats weight) {
    const Floats u = dot(p, frame.u), v = dot(p, frame.v), h = dot(p, frame.normal);
    const Floats uu = u * u, uv = u * v, vv = v * v;
    const Floats w[6] = {weight, weight * u, weight * v, weight * uu, weight * uv, weight * vv};
#pragma GCC unroll 6
    for (int i = 0; i < 6; ++i) {
      moments[kPowerU[i]][kPowerV[i]] += w[i];
      heights[i] = fma(w[i], h, heights[i]);
    }
    moments[3][0] = fma(w[3], u, moments[3][0]), moments[2][1] = fma(w[3], v, moments[2][1]);
    moments[1][2] = fma(w[5], u, moments[1][2]), moments[0][3] = fma(w[5], v, moments[0][3]);
    moments[4][0] = fma(w[3], uu, moments[4][0]), moments[3][1] = fma(w[3], uv, moments[3][1]);
    moments[2][2] = fma(w[3], vv, moments[2][2]), moments[1][3] = fma(w[5], uv, moments[1][3]);
    moments[0][4] = fma(w[5], vv, moments[0][4]);
    squared_heights = fma(weight * h, h, squared_heights);
  });

  // Gauss-Jordan. A term that the points do not determine, as on a line, is left at 0.
  const Floats total = moments[0][0];
  Floats system[6][7], inverse_pivot[6];
  for (int i = 0; i < 6; ++i) {
    for (int j = 0; j < 6; ++j) {
      system[i][j] = moments[kPowerU[i] + kPowerU[j]][kPowerV[i] + kPowerV[j]];
    }
    system[i][6] = heights[i];
  }
  for (int i = 0; i < 6; ++i) {
    const Floats noise = fma(splat(1e-4f), moments[2 * kPowerU[i]][2 * kPowerV[i]], 1e-10f * total);
    inverse_pivot[i] = system[i][i] > noise + 1e-30f ? 1 / system[i][i] : Floats{};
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
    Neighbourhood around(tile, places_from(first, tile.count));
    Floats neighbours;
    const Vectors fitted = tangent_frame(around, neighbours).normal;
    const Vectors normal = select(neighbours >= 3, fitted, Vectors{});
    for (int lane = 0; lane < min(kLanes, tile.count - first); ++lane) {
      normals[first + lane] = {normal.x[lane], normal.y[lane], normal.z[lane], 0};
    }
  }
}

void fit_patches(const PatchTile& tile, Patch* patches) {
  for (int first = 0; first < tile.count; first += kLanes) {
    Neighbourhood around(tile, places_from(first, tile.count));
    Floats neighbours;
    const Frame frame = tangent_frame(around, neighbours);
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
      patch.roughness = roughness[lane], patch.neighbours = neighbours[lane];
    }
  }
}

}  // namespace
}  // namespace face3dx::kernels
