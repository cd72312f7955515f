#include "face3dx/projective_icp.hpp"

#include "packing.hpp"
#include "pose_solvers.hpp"

namespace face3dx {
namespace {

constexpr double kDamping = 2e-4;

kernels::ChartTile tile_of(const SurfelRows& source, const Chart& target, const Pose& pose) {
  return {target, source.values, source.count, pack(pose)};
}

}  // namespace

Pose align_to_chart(const SurfelRows& source, const Chart& target, std::span<const double> scales) {
  Pose pose;
  for (const double scale : scales) {
    kernels::PlaneSums sums = {};
    kernels::active().chart_sums(tile_of(source, target, pose), static_cast<float>(scale), sums);
    pose = solve_point_to_plane(sums, norm(unpack(target.centre)) / 2, kDamping) * pose;
  }
  return pose;
}

void measure_on_chart(const SurfelRows& source, const Chart& target, const Pose& target_from_source,
                      float* measures) {
  kernels::active().chart_residuals(tile_of(source, target, target_from_source), measures);
}

}  // namespace face3dx
