// Points, directions and rigid motions in double precision.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>

namespace face3dx {

struct Vec3 {
  double x = 0, y = 0, z = 0;

  double operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  bool operator==(const Vec3&) const = default;
};

using Points = std::span<const Vec3>;
using Triangle = std::array<std::int64_t, 3>;

inline Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
inline Vec3 operator*(double s, Vec3 a) { return {s * a.x, s * a.y, s * a.z}; }
inline Vec3& operator+=(Vec3& a, Vec3 b) { return a = a + b; }
inline double dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline double squared_norm(Vec3 a) { return dot(a, a); }
inline double norm(Vec3 a) { return std::sqrt(dot(a, a)); }

inline Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// A zero vector stays zero.
inline Vec3 normalized(Vec3 a) {
  const double length = norm(a);
  return length > 0 ? (1 / length) * a : a;
}

inline Vec3 lowest(Vec3 a, Vec3 b) {
  return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
}

inline Vec3 highest(Vec3 a, Vec3 b) {
  return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)};
}

// p -> rotation * p + shift, with the rotation stored by rows.
struct Pose {
  std::array<Vec3, 3> rows = {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}};
  Vec3 shift;

  static Pose translation(Vec3 by) { return {.shift = by}; }

  Vec3 rotate(Vec3 p) const { return {dot(rows[0], p), dot(rows[1], p), dot(rows[2], p)}; }
  Vec3 unrotate(Vec3 p) const { return p.x * rows[0] + p.y * rows[1] + p.z * rows[2]; }
  Vec3 operator()(Vec3 p) const { return rotate(p) + shift; }

  Pose inverse() const {
    return {{rotate({1, 0, 0}), rotate({0, 1, 0}), rotate({0, 0, 1})}, -unrotate(shift)};
  }
};

// b first, then a.
inline Pose operator*(const Pose& a, const Pose& b) {
  return {{b.unrotate(a.rows[0]), b.unrotate(a.rows[1]), b.unrotate(a.rows[2])}, a(b.shift)};
}

}  // namespace face3dx
