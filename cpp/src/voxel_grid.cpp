#include "face3dx/voxel_grid.hpp"

#include "distinct.hpp"

namespace face3dx {

std::vector<Vec3> voxel_means(Points points, Points values, double cell) {
  const Distinct cells(points, [inverse = 1 / cell](Vec3 p) {
    return Vec3{std::floor(inverse * p.x), std::floor(inverse * p.y), std::floor(inverse * p.z)};
  });
  std::vector<Vec3> means(cells.points.size());
  std::vector<std::int32_t> counts(means.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    means[cells.of_point[i]] += values[i];
    ++counts[cells.of_point[i]];
  }
  for (std::size_t i = 0; i < means.size(); ++i) means[i] = (1.0 / counts[i]) * means[i];
  return means;
}

}  // namespace face3dx
