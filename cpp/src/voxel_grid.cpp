#include "face3dx/voxel_grid.hpp"

#include "distinct.hpp"

namespace face3dx {
namespace {

// A cell this near the origin fits one word, which halves the work of finding it again.
constexpr int kBitsPerAxis = 21;
constexpr double kNear = 1 << (kBitsPerAxis - 1);

bool are_near(Points points, double inverse) {
  Vec3 low, high;
  for (const Vec3& point : points) low = lowest(low, point), high = highest(high, point);
  return inverse * std::max({-low.x, -low.y, -low.z, high.x, high.y, high.z}) < kNear - 1;
}

std::uint64_t near_cell(Vec3 at) {
  // Cutting a positive number short is floor(), which x86-64 need not have.
  const auto field = [](double value) { return static_cast<std::int64_t>(value + kNear); };
  return (field(at.x) << kBitsPerAxis | field(at.y)) << kBitsPerAxis | field(at.z);
}

Vec3 any_cell(Vec3 at) { return {std::floor(at.x), std::floor(at.y), std::floor(at.z)}; }

template <class Key>
VoxelMeans means_in(const Distinct<Key>& cells, Points points, Points values) {
  std::vector<std::int32_t> counts(cells.keys.size());
  for (const std::int32_t place : cells.of_point) ++counts[place];
  const auto means_of = [&](Points terms) {
    std::vector<Vec3> means(terms.empty() ? 0 : counts.size());
    for (std::size_t i = 0; i < terms.size(); ++i) means[cells.of_point[i]] += terms[i];
    for (std::size_t i = 0; i < means.size(); ++i) means[i] = (1.0 / counts[i]) * means[i];
    return means;
  };
  return {means_of(points), means_of(values)};
}

}  // namespace

VoxelMeans voxel_means(Points points, Points values, double cell) {
  const double inverse = 1 / cell;
  if (are_near(points, inverse)) {
    const auto key = [=](Vec3 point) { return near_cell(inverse * point); };
    return means_in(Distinct<std::uint64_t>(points, key), points, values);
  }
  const auto key = [=](Vec3 point) { return any_cell(inverse * point); };
  return means_in(Distinct<Vec3>(points, key), points, values);
}

}  // namespace face3dx
