#include "face3dx/points.hpp"

#include <bit>
#include <cstring>

namespace face3dx {

// Magnitudes are ordered as their bits are, and a borrow from the sign bit needs no comparison.
bool all_within(Points points, double limit) {
  const auto magnitude = [](double value) { return std::bit_cast<std::int64_t>(std::abs(value)); };
  const auto* values = reinterpret_cast<const double*>(points.data());
  std::int64_t room = 0;
  for (std::size_t i = 0; i < 3 * points.size(); ++i)
    room |= magnitude(limit) - magnitude(values[i]);
  return room >= 0;
}

void in_unit_ball(const Pose& pose, Points points, bool* inside) {
  constexpr std::size_t kBlock = 256;  // the compiler uses vectors for doubles, but not for bools
  std::array<double, kBlock> squares;
  for (std::size_t first = 0; first < points.size(); first += kBlock) {
    const std::size_t count = std::min(kBlock, points.size() - first);
    for (std::size_t i = 0; i < count; ++i) squares[i] = squared_norm(pose(points[first + i]));
    for (std::size_t i = 0; i < count; ++i) inside[first + i] = squares[i] < 1;
  }
}

// Every row is copied, and those that are not wanted are overwritten.
void select_rows(const std::byte* rows, std::size_t width, std::span<const bool> mask,
                 std::byte* kept) {
  auto copy = [=](auto bytes) mutable {
    for (const bool wanted : mask) {
      std::memcpy(kept, rows, bytes);
      rows += bytes, kept += wanted * bytes;
    }
  };
  // Colours and points, whose sizes are worth knowing when compiling.
  if (width == 3) return copy(std::integral_constant<std::size_t, 3>{});
  if (width == 12) return copy(std::integral_constant<std::size_t, 12>{});
  if (width == 24) return copy(std::integral_constant<std::size_t, 24>{});
  copy(width);
}

void project(Points points, Vec3 centre, double radius, double* rows) {
  double *x = rows, *y = x + points.size(), *distances = y + points.size();
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Vec3 ray = points[i] - centre;
    const double distance = norm(ray), stretch = 2 * radius / std::max(distance + ray.z, 1e-9);
    x[i] = stretch * ray.x, y[i] = stretch * ray.y, distances[i] = distance;
  }
}

}  // namespace face3dx
