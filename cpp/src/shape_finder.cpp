#include "face3dx/shape_finder.hpp"

#include "packing.hpp"
#include "pose_solvers.hpp"

namespace face3dx {
namespace {

constexpr double kCellsPerReach = 30, kMarginPerReach = 0.2, kDamping = 2e-3;
// Curvatures are in units of the reach. Sharper ones are noise or an edge, and a relief that is
// fainter than kFaintest is not allowed to correlate.
constexpr double kSharpest = 6.5, kFaintest = 0.45;
constexpr double kUsualCloseness = 0.78;  // of a true sighting, for which it changes nothing

double evidence(const kernels::ReliefSums& sums) {
  if (!(sums.weight > 1)) return 0;
  const auto correlation = [](double both, double ours, double theirs) {
    return both / std::sqrt(std::max(ours * theirs, 1e-12));
  };
  const double ours = sums.our_bend / sums.weight, theirs = sums.their_bend / sums.weight;
  const double of_bends = correlation(
      sums.bends.both - sums.weight * ours * theirs, sums.bends.ours - sums.weight * ours * ours,
      sums.bends.theirs - sums.weight * (theirs * theirs - kFaintest * kFaintest));
  const double of_leans = correlation(sums.leans.both, sums.leans.ours, sums.leans.theirs);
  const double closeness = sums.weight / sums.nearby / kUsualCloseness;
  return (of_bends + of_leans) / 2 * std::sqrt(sums.fit * closeness);
}

packed::Relief relief(Vec3 normal, float bend) {
  const packed::Point single = pack(normal);
  return {single.x, single.y, single.z, bend};
}

}  // namespace

ShapeFinder::ShapeFinder(std::span<const ShapePoint> shape, SurfacePoints voters, double reach)
    : reach_(reach), voting_(voters, reach), cell_(reach / kCellsPerReach) {
  std::vector<Vec3> points;
  Vec3 low = shape[0].point, high = low;
  for (const ShapePoint& at : shape) {
    points.push_back(at.point);
    low = lowest(low, at.point), high = highest(high, at.point);
    const packed::Point normal = pack(at.normal);
    facets_.push_back({normal.x, normal.y, normal.z, static_cast<float>(dot(at.normal, at.point)),
                       static_cast<float>(at.weight)});
    blanks_.push_back(relief(at.blank_normal, packed_bend(at.mean_curvature)));
  }

  const double margin = kMarginPerReach * reach_;
  corner_ = low - Vec3{margin, margin, margin};
  for (int axis = 0; axis < 3; ++axis) {
    cells_[axis] = static_cast<std::int32_t>((high[axis] - low[axis] + 2 * margin) / cell_) + 1;
  }
  std::vector<Vec3> centres;
  for (int x = 0; x < cells_[0]; ++x) {
    for (int y = 0; y < cells_[1]; ++y) {
      for (int z = 0; z < cells_[2]; ++z) {
        centres.push_back(corner_ + cell_ * Vec3{x + 0.5, y + 0.5, z + 0.5});
      }
    }
  }
  std::vector<double> distances(centres.size());
  std::vector<std::int64_t> nearest(centres.size());
  KdTree(points).query(centres, 1, distances.data(), nearest.data(), 1);
  nearest_.assign(nearest.begin(), nearest.end());
}

float ShapeFinder::packed_bend(double mean_curvature) const {
  return static_cast<float>(std::clamp(mean_curvature * reach_, -kSharpest, kSharpest));
}

Sighting ShapeFinder::refine(SurfacePoints scene, const Pose& shape_from_scene,
                             std::span<const double> scales) const {
  // Only what starts inside the field can come to matter.
  const Vec3 size = cell_ * Vec3{1.0 * cells_[0], 1.0 * cells_[1], 1.0 * cells_[2]};
  std::vector<packed::Point> points;
  std::vector<packed::Relief> normals;
  points.reserve(scene.size()), normals.reserve(scene.size());
  for (const SurfacePoint& at : scene) {
    const Vec3 point = shape_from_scene(at.point);
    if (lowest(highest(point, corner_), corner_ + size) != point) continue;
    points.push_back(pack(point));
    normals.push_back(relief(shape_from_scene.rotate(at.normal), packed_bend(at.mean_curvature)));
  }

  const packed::Point corner = pack(corner_);
  const kernels::Field field = {{corner.x, corner.y, corner.z},
                                static_cast<float>(1 / cell_),
                                {cells_[0], cells_[1], cells_[2]},
                                nearest_.data(),
                                facets_.data(),
                                blanks_.data()};
  Pose correction;
  const auto tile = [&](double scale) {
    return kernels::FieldTile{field,
                              points.data(),
                              normals.data(),
                              static_cast<int>(points.size()),
                              pack(correction),
                              static_cast<float>(scale)};
  };
  for (const double scale : scales) {
    kernels::PlaneSums sums = {};
    kernels::active().field_sums(tile(scale), sums);
    correction = solve_point_to_plane(sums, reach_ / 2, kDamping) * correction;
  }
  return {correction * shape_from_scene,
          evidence(kernels::active().relief_sums(tile(scales.back())))};
}

std::vector<Sighting> ShapeFinder::search(SurfacePoints scene, std::span<const std::int64_t> seeds,
                                          std::span<const double> scales) const {
  std::vector<Sighting> sightings;
  std::vector<SurfacePoint> near;
  for (const std::int64_t seed : seeds) {
    near.clear();
    std::copy_if(scene.begin(), scene.end(), std::back_inserter(near), [&](const SurfacePoint& at) {
      return squared_norm(at.point - scene[seed].point) < 2 * reach_ * reach_;
    });
    sightings.push_back(refine(near, voting_.vote(scene[seed], near), scales));
  }
  return sightings;
}

}  // namespace face3dx
