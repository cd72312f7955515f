// Building the tree.
#include "face3dx/kdtree.hpp"

#include <bit>
#include <cstring>
#include <limits>

#include "packing.hpp"

namespace face3dx {
namespace {

using packed::kBundleSize, packed::kLeafSize;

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

using Four = float __attribute__((vector_size(16)));  // x, y, z, and a lane that is ignored

packed::Node node_around(std::span<const packed::Point> points) {
  const auto at = [&](std::size_t i) { return std::bit_cast<Four>(points[i]); };
  const auto least = [](Four a, Four b) { return a < b ? a : b; };
  const auto most = [](Four a, Four b) { return a > b ? a : b; };
  Four low = at(points.size() - 1), high = low;
  for (std::size_t i = 1; i < points.size(); i += 2) {
    low = least(low, least(at(i - 1), at(i))), high = most(high, most(at(i - 1), at(i)));
  }
  return {{low[0], low[1], low[2]}, {high[0], high[1], high[2]}, 0, 0};
}

int longest_axis(Vec3 extent) {
  return extent.x >= std::max(extent.y, extent.z) ? 0 : extent.y >= extent.z ? 1 : 2;
}

// With no branch to mispredict. Returns how many points are below `at`.
std::int32_t partition(std::span<packed::Point> points, int axis, float at) {
  const auto coordinate = std::array{&packed::Point::x, &packed::Point::y, &packed::Point::z}[axis];
  packed::Point* lower = points.data();
  for (packed::Point& slot : points) {
    const bool goes_lower = slot.*coordinate < at;
    // Moved whole: a load that spans several earlier stores would stall.
    Four mine, theirs;
    std::memcpy(&mine, &slot, sizeof mine), std::memcpy(&theirs, lower, sizeof theirs);
    std::memcpy(&slot, &theirs, sizeof theirs), std::memcpy(lower, &mine, sizeof mine);
    lower += goes_lower;
  }
  return static_cast<std::int32_t>(lower - points.data());
}

// Also replaces the boxes with one around each bundle.
std::vector<packed::Bundle> bundled(std::vector<packed::Node>& boxes) {
  constexpr float kFar = std::numeric_limits<float>::infinity();
  std::vector<packed::Bundle> bundles((boxes.size() + kBundleSize - 1) / kBundleSize);
  boxes.resize(bundles.size() * kBundleSize, {{kFar, kFar, kFar}, {-kFar, -kFar, -kFar}, 0, 0});
  for (std::size_t i = 0; i < bundles.size(); ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      for (int slot = 0; slot < kBundleSize; ++slot) {
        bundles[i].low[axis][slot] = boxes[i * kBundleSize + slot].low[axis];
        bundles[i].high[axis][slot] = boxes[i * kBundleSize + slot].high[axis];
      }
      const float *low = bundles[i].low[axis], *high = bundles[i].high[axis];
      boxes[i].low[axis] = *std::min_element(low, low + kBundleSize);
      boxes[i].high[axis] = *std::max_element(high, high + kBundleSize);
    }
  }
  boxes.resize(bundles.size());
  return bundles;
}

}  // namespace

KdTree::KdTree(Points points) : input_(points), origin_(typical_point(points)), points_(size()) {
  const Vec3 origin = origin_;
  for (std::int32_t i = 0; i < std::ssize(points); ++i) points_[i] = pack(points[i] - origin, i);
  nodes_.reserve(points.size() * 4 / kLeafSize + 1), forks_.reserve(nodes_.capacity());
  nodes_.resize(1), forks_.resize(1);
  split(0, 0, size(), 0);

  boxes_.resize(nodes_.size());
  for (std::size_t node = nodes_.size(); node-- > 0;) {  // children come after their parent
    const auto [low, high, first, count] = nodes_[node];
    boxes_[node] = count > 0 ? box_of(std::span(points_).subspan(first, count))
                             : Box{lowest(boxes_[first].low, boxes_[first + 1].low),
                                   highest(boxes_[first].high, boxes_[first + 1].high)};
  }

  const std::size_t length = points.size() + kLeafSize;
  rows_.resize(3 * length);
  for (std::size_t i = 0; i < points.size(); ++i) {
    const packed::Point point = points_[i];
    rows_[i] = point.x, rows_[length + i] = point.y, rows_[2 * length + i] = point.z;
  }

  std::vector<packed::Node> leaves(leaf_starts_.size());
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    if (nodes_[node].count > 0) leaves[forks_[node].at >> 2] = nodes_[node];
  }
  leaf_starts_.push_back(size());
  do {
    levels_.push_back(bundled(leaves));
  } while (leaves.size() > 1);
}

packed::Tree KdTree::view() const {
  const float* x = rows_.data();
  const std::size_t length = rows_.size() / 3;
  packed::Tree tree = {nodes_.data(),
                       points_.data(),
                       size(),
                       static_cast<std::int32_t>(leaf_starts_.size()) - 1,
                       {x, x + length, x + 2 * length},
                       leaf_starts_.data(),
                       {},
                       static_cast<int>(levels_.size()) - 1};
  for (std::size_t level = 0; level < levels_.size(); ++level)
    tree.levels[level] = levels_[level].data();
  return tree;
}

KdTree::Box KdTree::box_of(std::span<const packed::Point> points) const {
  Box box = {input_[points[0].index], input_[points[0].index]};
  for (const packed::Point& point : points) {
    box = {lowest(box.low, input_[point.index]), highest(box.high, input_[point.index])};
  }
  return box;
}

// In double precision, so that it also separates what single precision cannot.
KdTree::Cut KdTree::split_at_median(std::span<packed::Point> points) const {
  const Box box = box_of(points);
  const int axis = longest_axis(box.high - box.low);
  const auto coordinate = [&](const packed::Point& point) { return input_[point.index][axis]; };
  const auto middle = points.begin() + points.size() / 2;
  std::nth_element(points.begin(), middle, points.end(),
                   [&](const auto& a, const auto& b) { return coordinate(a) < coordinate(b); });
  return {axis, static_cast<float>(coordinate(*middle) - origin_[axis])};
}

void KdTree::split(std::int32_t node, std::int32_t first, std::int32_t count, int depth) {
  const std::span points = std::span(points_).subspan(first, count);
  packed::Node& filled = nodes_[node] = node_around(points);
  if (count <= kLeafSize) {
    filled.first = first, filled.count = count;
    forks_[node] = {static_cast<std::uint32_t>(leaf_starts_.size() << 2 | 3),
                    static_cast<std::uint32_t>(node)};
    leaf_starts_.push_back(first);
    return;
  }

  const int axis = longest_axis(unpack(filled.high) - unpack(filled.low));
  Cut cut = {axis, (filled.low[axis] + filled.high[axis]) / 2};
  std::int32_t lower = depth < kMidpointDepth ? partition(points, axis, cut.at) : 0;
  if (lower == 0 || lower == count) cut = split_at_median(points), lower = count / 2;

  const auto child = static_cast<std::uint32_t>(nodes_.size());
  filled.first = child;
  forks_[node] = {(ordered_bits(cut.at) & ~3) | cut.axis, child};
  nodes_.resize(child + 2), forks_.resize(child + 2);
  split(child, first, lower, depth + 1);
  split(child + 1, first + lower, count - lower, depth + 1);
}

}  // namespace face3dx
