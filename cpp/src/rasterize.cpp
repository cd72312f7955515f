#include "face3dx/rasterize.hpp"

#include <limits>
#include <vector>

namespace face3dx {
namespace {

constexpr double kOnEdge = 1e-9;  // so that no pixel falls between two triangles

double twice_area(Vec3 a, Vec3 b, Vec3 c) { return cross(b - a, c - a).z; }

// The first pixel at or after `at`, within [0, size].
int pixel_from(double at, int size) {
  const double inside = std::clamp(at, 0.0, static_cast<double>(size));
  return static_cast<int>(inside) + (static_cast<int>(inside) < inside);
}

}  // namespace

void rasterize(Points vertices, std::span<const Triangle> triangles, const double* values, int rows,
               int columns, float* image) {
  std::vector<double> heights(std::size_t{1} * rows * columns,
                              -std::numeric_limits<double>::infinity());
  for (const auto& [i, j, k] : triangles) {
    const Vec3 a = vertices[i], b = vertices[j], c = vertices[k];
    const double area = twice_area(a, b, c);
    if (area == 0) continue;
    const double inverse = 1 / area;
    const Vec3 low = lowest(lowest(a, b), c), high = highest(highest(a, b), c);
    const int left = pixel_from(low.x - kOnEdge, columns);
    const int right = pixel_from(high.x + kOnEdge, columns);
    const int bottom = pixel_from(high.y + kOnEdge, rows);
    for (int row = pixel_from(low.y - kOnEdge, rows); row < bottom; ++row) {
      for (int column = left; column < right; ++column) {
        const Vec3 p = {1.0 * column, 1.0 * row, 0};
        const double u = inverse * twice_area(p, b, c), v = inverse * twice_area(a, p, c);
        const Vec3 weights = {u, v, 1 - u - v};
        if (!(std::min({weights.x, weights.y, weights.z}) >= -kOnEdge)) continue;
        const double height = dot(weights, {a.z, b.z, c.z});
        const std::size_t pixel = std::size_t{1} * row * columns + column;
        if (height <= heights[pixel]) continue;
        heights[pixel] = height;
        image[pixel] = static_cast<float>(dot(weights, {values[i], values[j], values[k]}));
      }
    }
  }
}

}  // namespace face3dx
