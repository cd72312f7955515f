#include "face3dx/icp.hpp"

#include <bit>

#include "packing.hpp"
#include "parallel.hpp"
#include "pose_solvers.hpp"

namespace face3dx {
namespace {

constexpr std::int64_t kTile = kernels::kIcpTile;
constexpr double kDamping = 1e-5;
// Pairings can flip back and forth for ever. A cycle of steps below this fraction of the source's
// radius is as converged as ICP gets.
constexpr double kLargestCycle = 1e-3;
constexpr std::size_t kLongestCycle = 8;

kernels::IcpSums total_of(const std::vector<kernels::IcpSums>& tiles) {
  using Values = std::array<double, sizeof(kernels::IcpSums) / sizeof(double)>;
  Values total = {};
  for (const kernels::IcpSums& tile : tiles) {
    const auto values = std::bit_cast<Values>(tile);
    for (std::size_t i = 0; i < total.size(); ++i) total[i] += values[i];
  }
  return std::bit_cast<kernels::IcpSums>(total);
}

// How far apart two poses put a centred cloud, as a fraction of its radius.
double motion_between(const Pose& a, const Pose& b, double radius) {
  double turn = 0;
  for (int i = 0; i < 3; ++i) turn += squared_norm(a.rows[i] - b.rows[i]) / 3;
  return std::sqrt(turn + squared_norm(a.shift - b.shift) / (radius * radius));
}

bool has_settled(const std::vector<Pose>& path, double radius, double tolerance) {
  for (std::size_t back = 1; back < path.size() && back <= kLongestCycle; ++back) {
    const double motion = motion_between(path.back(), path[path.size() - 1 - back], radius);
    if (motion < tolerance) return true;
    if (motion > kLargestCycle) break;
  }
  return false;
}

// The source about its tree's origin, close points together, each with a first guess at a leaf.
std::vector<packed::Point> prepare(Points source, const KdTree& order, const KdTree& target,
                                   const Pose& initial) {
  std::vector<packed::Point> points(source.size());
  std::vector<Vec3> moved(source.size());
  const packed::Point* ordered = order.view().points;
  for (std::size_t place = 0; place < source.size(); ++place) {
    points[place] = ordered[place];
    moved[place] = initial(source[points[place].index]);
  }
  const KdTree::Batch guesses = target.batch(moved);
  for (std::size_t i = 0; i < source.size(); ++i) {
    points[guesses.source[i]].index = guesses.points[i].index;
  }
  return points;
}

// A median, so that a stray point cannot make every step look small.
double radius_about(Vec3 centre, Points points) {
  std::vector<double> distances;
  for (std::size_t i = 0; i < points.size(); i += points.size() / 256 + 1) {
    if (points[i] != centre) distances.push_back(norm(points[i] - centre));
  }
  std::sort(distances.begin(), distances.end());
  return distances.empty() ? 1 : std::max(distances[distances.size() / 2], 1e-30);
}

}  // namespace

IcpResult icp(Points source, const KdTree& target, Points target_normals, const Pose& initial,
              const IcpOptions& options) {
  const KdTree order(source);
  const Vec3 centre = order.origin();
  const double radius = radius_about(centre, source);
  std::vector<packed::Point> points = prepare(source, order, target, initial);
  const std::vector<packed::Point> normals = in_tree_order(target, target_normals);
  const double reach = std::min(options.max_distance, 1e19);  // its square must fit a float

  Team team(options.threads);
  std::vector<kernels::IcpSums> tiles(tiles_of(std::ssize(points), kTile));
  const auto associate = [&](const Pose& pose) {
    team.run(std::ssize(points), kTile, [&](std::int64_t first, std::int64_t end) {
      kernels::active().icp_sums(
          {target.view(), normals.empty() ? nullptr : normals.data(), points.data() + first,
           static_cast<int>(end - first), pack(pose), static_cast<float>(reach * reach),
           static_cast<float>(1 / options.robust_scale)},
          tiles[first / kTile] = {});
    });
    return total_of(tiles);
  };

  // Poses from the source's centre to the tree's origin, where single precision is at its best.
  std::vector<Pose> path = {Pose::translation(-target.origin()) * initial *
                            Pose::translation(centre)};
  kernels::IcpSums sums = associate(path.back());
  bool converged = false;
  while (!converged && sums.pairs > 0 && std::ssize(path) <= options.max_iterations) {
    const Pose step = normals.empty() ? solve_point_to_point(sums.point)
                                      : solve_point_to_plane(sums.plane, radius, kDamping);
    const Pose pose = path.back();
    path.push_back(Pose::translation(pose.shift) * step * Pose{pose.rows, {}});
    sums = associate(path.back());
    // Fewer than three pairs cannot hold a pose, however still it is.
    converged = sums.pairs >= 3 && has_settled(path, radius, options.tolerance);
  }
  return {Pose::translation(target.origin()) * path.back() * Pose::translation(-centre),
          sums.pairs > 0 ? std::sqrt(sums.squared_distance / sums.pairs)
                         : std::numeric_limits<double>::infinity(),
          sums.pairs / source.size(), static_cast<int>(path.size()) - 1, converged};
}

}  // namespace face3dx
