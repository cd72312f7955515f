#include "face3dx/voxel_grid.hpp"

#include "distinct.hpp"

namespace face3dx {

VoxelMeans voxel_means(Points points, Points values, double cell) {
  const Distinct cells(points, [inverse = 1 / cell](Vec3 p) {
    return Vec3{std::floor(inverse * p.x), std::floor(inverse * p.y), std::floor(inverse * p.z)};
  });
  std::vector<std::int32_t> counts(cells.points.size());
  for (const std::int32_t place : cells.of_point) ++counts[place];
  const auto means_of = [&](Points terms) {
    std::vector<Vec3> means(terms.empty() ? 0 : counts.size());
    for (std::size_t i = 0; i < terms.size(); ++i) means[cells.of_point[i]] += terms[i];
    for (std::size_t i = 0; i < means.size(); ++i) means[i] = (1.0 / counts[i]) * means[i];
    return means;
  };
  return {means_of(points), means_of(values)};
}

}  // namespace face3dx
