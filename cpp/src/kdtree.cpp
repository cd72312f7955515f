// Building the tree.
#include "face3dx/kdtree.hpp"

#include <limits>

#include "packing.hpp"

namespace face3dx {
namespace {

constexpr std::int32_t kLeafSize = 24;
// From here on nodes split at the median, which halves any 2^31 points before kMaxDepth.
constexpr int kMidpointDepth = packed::kMaxDepth - 32;

// The median of a sample: unlike the mean, it is not drawn away by a stray point.
Vec3 typical_point(Points points) {
  const auto median = [&](double Vec3::* axis) {
    std::vector<double> sample;
    for (std::size_t i = 0; i < points.size(); i += points.size() / 64 + 1) {
      sample.push_back(points[i].*axis);
    }
    const auto middle = sample.begin() + sample.size() / 2;
    std::nth_element(sample.begin(), middle, sample.end());
    return *middle;
  };
  return {median(&Vec3::x), median(&Vec3::y), median(&Vec3::z)};
}

}  // namespace

KdTree::KdTree(Points points) : origin_(typical_point(points)) {
  sites_.reserve(points.size());
  for (const Vec3& point : points) sites_.push_back({point, std::ssize(sites_)});
  nodes_.reserve(points.size() / 6 + 1), boxes_.reserve(nodes_.capacity());
  forks_.reserve(nodes_.capacity());
  nodes_.resize(1), boxes_.resize(1), forks_.resize(1);
  split(0, 0, size(), 0);
  points_.reserve(points.size());
  for (const Site& site : sites_) points_.push_back(pack(site.point, site.index));
}

packed::Point KdTree::pack(Vec3 point, std::int32_t index) const {
  return face3dx::pack(point - origin_, index);
}

void KdTree::split(std::int32_t node, std::int32_t first, std::int32_t count, int depth) {
  Site* const sites = sites_.data() + first;
  Box box = {sites[0].point, sites[0].point}, other = box;
  for (std::int32_t i = 0; i <= count / 2 && i < count; ++i) {  // two ends, for two chains of work
    box = {lowest(box.low, sites[i].point), highest(box.high, sites[i].point)};
    const Vec3& point = sites[count - 1 - i].point;
    other = {lowest(other.low, point), highest(other.high, point)};
  }
  box = boxes_[node] = {lowest(box.low, other.low), highest(box.high, other.high)};
  const packed::Point low = pack(box.low, 0), high = pack(box.high, 0);
  nodes_[node] = {{low.x, low.y, low.z}, {high.x, high.y, high.z}, first, count};
  forks_[node] = {std::numeric_limits<float>::infinity(), 0, node};
  if (count <= kLeafSize) return;

  const Vec3 extent = box.high - box.low;
  const int axis = extent.x >= std::max(extent.y, extent.z) ? 0 : extent.y >= extent.z ? 1 : 2;
  const auto coordinate = std::array{&Vec3::x, &Vec3::y, &Vec3::z}[axis];
  double at = box.low[axis] + extent[axis] / 2;
  std::int32_t lower = 0;
  if (depth < kMidpointDepth) {
    for (std::int32_t i = 0; i < count; ++i) {  // a partition with no branch to mispredict
      const bool goes_lower = sites[i].point.*coordinate < at;
      std::swap(sites[i], sites[lower]);
      lower += goes_lower;
    }
  }
  if (lower == 0 || lower == count) {
    lower = count / 2;
    std::nth_element(sites, sites + lower, sites + count, [&](const Site& a, const Site& b) {
      return a.point.*coordinate < b.point.*coordinate;
    });
    at = sites[lower].point.*coordinate;
  }

  const auto children = static_cast<std::int32_t>(nodes_.size());
  nodes_.resize(children + 2), boxes_.resize(children + 2), forks_.resize(children + 2);
  nodes_[node].first = children, nodes_[node].count = 0;
  forks_[node] = {static_cast<float>(at - origin_[axis]), axis, children};
  split(children, first, lower, depth + 1);
  split(children + 1, first + lower, count - lower, depth + 1);
}

}  // namespace face3dx
