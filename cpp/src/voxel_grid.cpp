#include "face3dx/voxel_grid.hpp"

#include "distinct.hpp"
#include "face3dx/points.hpp"

namespace face3dx {
namespace {

// A cell this near the origin fits one word, which halves the work of finding it again.
constexpr int kBitsPerAxis = 21;
constexpr double kNear = 1 << (kBitsPerAxis - 1);

std::uint64_t near_cell(Vec3 at) {
  // Cutting a positive number short is floor(), which x86-64 need not have.
  const auto field = [](double value) { return static_cast<std::int64_t>(value + kNear); };
  return (field(at.x) << kBitsPerAxis | field(at.y)) << kBitsPerAxis | field(at.z);
}

Vec3 any_cell(Vec3 at) { return {std::floor(at.x), std::floor(at.y), std::floor(at.z)}; }

}  // namespace

std::vector<std::int32_t> voxel_numbers(Points points, double cell) {
  const double inverse = 1 / cell;
  if (all_within(points, (kNear - 1) * cell)) {
    const auto key = [=](Vec3 point) { return near_cell(inverse * point); };
    return Distinct<std::uint64_t>(points, key).of_point;
  }
  return Distinct<Vec3>(points, [=](Vec3 point) { return any_cell(inverse * point); }).of_point;
}

VoxelMeans voxel_means(Points points, Points values, double cell) {
  const std::vector<std::int32_t> numbers = voxel_numbers(points, cell);
  std::int32_t cells = 0;
  for (const std::int32_t number : numbers) cells = std::max(cells, number + 1);
  std::vector<std::int32_t> counts(cells);
  VoxelMeans means = {std::vector<Vec3>(cells), std::vector<Vec3>(values.empty() ? 0 : cells)};
  for (std::size_t i = 0; i < points.size(); ++i) {
    ++counts[numbers[i]], means.points[numbers[i]] += points[i];
    if (!values.empty()) means.values[numbers[i]] += values[i];
  }
  for (std::int32_t i = 0; i < cells; ++i) {
    const double share = 1.0 / counts[i];
    means.points[i] = share * means.points[i];
    if (!values.empty()) means.values[i] = share * means.values[i];
  }
  return means;
}

}  // namespace face3dx
