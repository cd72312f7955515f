// A packet of 3-vectors, one in each lane.
#pragma once

#include "simd.hpp"
#include "table.hpp"

namespace face3dx::kernels {
namespace {

struct Vectors {
  Floats x, y, z;

  FACE3DX_INLINE Floats operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
};

FACE3DX_INLINE Vectors operator+(Vectors a, Vectors b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
FACE3DX_INLINE Vectors operator-(Vectors a, Vectors b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
FACE3DX_INLINE Vectors operator*(Floats s, Vectors a) { return {s * a.x, s * a.y, s * a.z}; }

FACE3DX_INLINE Floats dot(Vectors a, Vectors b) { return fma(a.z, b.z, fma(a.y, b.y, a.x * b.x)); }

FACE3DX_INLINE Vectors cross(Vectors a, Vectors b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// A zero vector stays zero.
FACE3DX_INLINE Vectors normalized(Vectors a) {
  const Floats length = sqrt(dot(a, a));
  return (length > 0 ? 1 / length : Floats{}) * a;
}

FACE3DX_INLINE Vectors select(Ints where, Vectors a, Vectors b) {
  return {where ? a.x : b.x, where ? a.y : b.y, where ? a.z : b.z};
}

FACE3DX_INLINE Vectors splat(const Point& p) { return {splat(p.x), splat(p.y), splat(p.z)}; }
FACE3DX_INLINE Vectors splat(const float (&p)[3]) {
  return {splat(p[0]), splat(p[1]), splat(p[2])};
}

FACE3DX_INLINE Vectors splat(const Vectors& packet, int lane) {
  return {splat(packet.x[lane]), splat(packet.y[lane]), splat(packet.z[lane])};
}

FACE3DX_INLINE Vectors rotate(const Motion& motion, Vectors p) {
  return {dot(splat(motion.rows[0]), p), dot(splat(motion.rows[1]), p),
          dot(splat(motion.rows[2]), p)};
}

// The places first, first + 1, ... The last packet repeats the last place in its spare lanes.
FACE3DX_INLINE Ints places_from(int first, int count) {
  return min(first + lane_numbers(), splat(count - 1));
}

template <class Lanes, class Read>
FACE3DX_INLINE Lanes gather(Ints places, Read read) {
  Lanes values = {};
#pragma GCC unroll 16
  for (int lane = 0; lane < kLanes; ++lane) values[lane] = read(places[lane]);
  return values;
}

struct Quads {
  Vectors xyz;
  Floats fourth;
};

// The four floats at from(lane). Transposing them takes a third of the steps of gathering each.
template <class From>
FACE3DX_INLINE Quads gather_four(From from) {
  const auto row = [&](int i) { return load_fours([&](int four) { return from(4 * four + i); }); };
  // Within each four lanes, these take turns between two vectors, by ones or by twos.
  constexpr auto low_ones = [](int i) { return i / 4 * 4 + i % 4 / 2 + i % 2 * kLanes; };
  constexpr auto high_ones = [](int i) { return i / 4 * 4 + i % 4 / 2 + i % 2 * kLanes + 2; };
  constexpr auto low_twos = [](int i) { return i / 4 * 4 + i % 2 + i % 4 / 2 * kLanes; };
  constexpr auto high_twos = [](int i) { return i / 4 * 4 + i % 2 + i % 4 / 2 * kLanes + 2; };
  const Floats a = row(0), b = row(1), c = row(2), d = row(3);
  const Floats ab_xy = shuffle(a, b, low_ones), ab_zw = shuffle(a, b, high_ones);
  const Floats cd_xy = shuffle(c, d, low_ones), cd_zw = shuffle(c, d, high_ones);
  return {{shuffle(ab_xy, cd_xy, low_twos), shuffle(ab_xy, cd_xy, high_twos),
           shuffle(ab_zw, cd_zw, low_twos)},
          shuffle(ab_zw, cd_zw, high_twos)};
}

// Of records that have a fourth value.
template <class Record>
FACE3DX_INLINE Vectors gather_xyz(const Record* records, Ints places) {
  return gather_four([&](int lane) { return &records[places[lane]].x; }).xyz;
}

FACE3DX_INLINE Ints gather_indices(const Point* points, Ints places) {
  return gather<Ints>(places, [&](int i) { return points[i].index; });
}

}  // namespace
}  // namespace face3dx::kernels
