// Building the tree.
#include "face3dx/kdtree.hpp"

#include <bit>
#include <cstring>
#include <limits>
#include <utility>

#include "packing.hpp"
#include "parallel.hpp"

namespace face3dx {
namespace {

using packed::kBundleSize, packed::kLeafSize;

// From here on nodes split at the median, which halves any 2^31 points before kMaxDepth.
constexpr int kMidpointDepth = packed::kMaxDepth - 32;

// Points that are worth a thread, and that stay in its cache.
constexpr std::int32_t kTile = 1 << 14;

constexpr float kFar = std::numeric_limits<float>::infinity();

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

// A leaf or a bundle, with the depth of the cut that parts it from the one before.
struct Stretch {
  packed::Node box;
  int cut_depth;
};

// Bundles end at the shallowest cut in reach, so that they overlap little. Also replaces the
// stretches with one for each bundle.
std::vector<packed::Bundle> bundled(std::vector<Stretch>& stretches) {
  constexpr int kFewest = 4;  // which bundles any 2^31 leaves within kMaxLevels
  const auto shallower = [](const auto& a, const auto& b) { return a.cut_depth < b.cut_depth; };
  std::vector<packed::Bundle> bundles;
  for (auto first = stretches.begin(), end = first; first < stretches.end(); first = end) {
    end = stretches.end() - first <= kBundleSize
              ? stretches.end()
              : std::min_element(first + kFewest, first + kBundleSize + 1, shallower);
    packed::Bundle& bundle = bundles.emplace_back();
    bundle.first = static_cast<std::int32_t>(first - stretches.begin());
    Stretch whole = *first;
    for (int axis = 0; axis < 3; ++axis) {
      std::fill_n(bundle.low[axis], kBundleSize, kFar);
      std::fill_n(bundle.high[axis], kBundleSize, -kFar);
      for (int slot = 0; slot < end - first; ++slot) {
        const float low = bundle.low[axis][slot] = first[slot].box.low[axis];
        const float high = bundle.high[axis][slot] = first[slot].box.high[axis];
        whole.box.low[axis] = std::min(whole.box.low[axis], low);
        whole.box.high[axis] = std::max(whole.box.high[axis], high);
      }
    }
    stretches[bundles.size() - 1] = whole;
  }
  stretches.resize(bundles.size());
  return bundles;
}

std::uint32_t hash_of(const packed::Point& point) {
  const auto bits = std::bit_cast<std::array<std::uint64_t, 2>>(point);
  return (bits[0] + std::bit_cast<std::uint32_t>(point.z)) * 0x9e3779b97f4a7c15 >> 32;
}

}  // namespace

// A node while the tree grows. An open one is a leaf that may yet be split, and has no box.
struct KdTree::Cell {
  packed::Node node;
  Cut cut;
  int depth;
  bool open;
};

KdTree::KdTree(Points points, int threads)
    : input_(points),
      origin_(typical_point(points)),
      points_(new packed::Point[points.size()]),
      rows_(new float[3 * (points.size() + kLeafSize)]) {
  Team team(size() > 2 * kTile ? threads : 1);
  team.run(size(), kTile, [&, origin = origin_](std::int32_t first, std::int32_t end) {
    for (std::int32_t i = first; i < end; ++i) points_[i] = pack(points[i] - origin, i);
  });
  const std::vector<Cell> cells = divide(team);

  for (int axis = 0; axis < 3; ++axis) {
    std::fill_n(&rows_[axis * (points.size() + kLeafSize) + points.size()], kLeafSize, 0.0f);
  }
  boxes_.resize(cells.size());
  // Linking cannot be shared out, so the first thread does it while the others start on the leaves.
  team.run(std::ssize(cells), kTile / kLeafSize, [&](std::int64_t first, std::int64_t end) {
    if (first == 0) link(cells);
    fill_leaves(std::span(cells).subspan(first, end - first), &boxes_[first]);
  });
  for (std::size_t node = nodes_.size(); node-- > 0;) {  // children come after their parent
    if (nodes_[node].count > 0) continue;
    const Box &lower = boxes_[nodes_[node].first], &upper = boxes_[nodes_[node].first + 1];
    boxes_[node] = {lowest(lower.low, upper.low), highest(lower.high, upper.high)};
  }
}

// In each round, every open cell is one thread's: a large one to split once, a small one to finish.
std::vector<KdTree::Cell> KdTree::divide(Team& team) {
  std::vector<Cell> cells = {{{{}, {}, 0, size()}, {}, 0, true}};
  cells.reserve(input_.size() * 4 / kLeafSize + 1);
  for (std::vector<std::size_t> open = {0}; !open.empty();) {
    std::vector<std::vector<Cell>> subtrees(open.size());
    team.run(std::ssize(open), 1, [&](std::int64_t i, std::int64_t) {
      std::vector<Cell> subtree = {cells[open[i]]};
      const bool small = subtree[0].node.count <= kTile;
      if (small) subtree.reserve(subtree[0].node.count * 4 / kLeafSize + 1);
      split(subtree, 0, small);
      subtrees[i] = std::move(subtree);
    });
    const std::vector<std::size_t> roots = std::exchange(open, {});
    for (std::size_t i = 0; i < roots.size(); ++i) {
      const auto shift = static_cast<std::int32_t>(cells.size()) - 1;
      for (Cell& cell : subtrees[i]) cell.node.first += cell.node.count > 0 ? 0 : shift;
      cells[roots[i]] = subtrees[i][0];
      for (const Cell& cell : std::span(subtrees[i]).subspan(1)) {
        if (cell.open) open.push_back(cells.size());
        cells.push_back(cell);
      }
    }
  }
  return cells;
}

// Depth first, so that the leaves are numbered in the order of their points.
void KdTree::link(const std::vector<Cell>& cells) {
  nodes_.resize(cells.size()), forks_.resize(cells.size());
  std::vector<Stretch> stretches;
  const std::size_t leaf_count = cells.size() / 2 + 1;
  leaves_.reserve(leaf_count), stretches.reserve(leaf_count);
  int cut_depth = 0;
  for (std::vector<std::uint32_t> waiting = {0}; !waiting.empty();) {
    const std::uint32_t at = waiting.back();
    waiting.pop_back();
    const packed::Node& node = nodes_[at] = cells[at].node;
    cut_depth = std::min(cut_depth, cells[at].depth);
    if (node.count > 0) {
      forks_[at] = {static_cast<std::uint32_t>(leaves_.size() << 2 | 3), at};
      leaves_.push_back(node);
      stretches.push_back({node, std::exchange(cut_depth, packed::kMaxDepth)});
    } else {
      const auto [axis, cut] = cells[at].cut;
      const std::uint32_t lower = node.first;
      forks_[at] = {(ordered_bits({cut, 0, 0, 0})[0] & ~3) | axis, lower};
      waiting.push_back(lower + 1), waiting.push_back(lower);
    }
  }
  do {
    levels_.push_back(bundled(stretches));
  } while (stretches.size() > 1);
}

// Copies are found by a table of the last place of each hash. One that it misses costs only time.
void KdTree::fill_leaves(std::span<const Cell> cells, Box* boxes) {
  const std::size_t length = input_.size() + kLeafSize;
  float* const rows = rows_.get();
  packed::Point* const points = points_.get();
  struct Seen {
    std::uint32_t hash = 0;
    std::int32_t place = -1;
  };
  std::array<Seen, 1024> table;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::int32_t first = cells[i].node.first, end = first + cells[i].node.count;
    if (first == end) continue;
    Box box = {input_[points[first].index], input_[points[first].index]};
    for (std::int32_t place = first; place < end; ++place) {
      const packed::Point point = points[place];
      const Vec3 exact = input_[point.index];
      box = {lowest(box.low, exact), highest(box.high, exact)};
      rows[place] = point.x, rows[length + place] = point.y, rows[2 * length + place] = point.z;
      const std::uint32_t hash = hash_of(point);
      Seen& seen = table[hash / (UINT32_MAX / table.size() + 1)];
      if (seen.hash == hash && first <= seen.place && seen.place < end &&
          input_[points[seen.place].index] == exact) {
        rows[place] = kFar;
        if (point.index < points[seen.place].index) std::swap(points[place], points[seen.place]);
      } else {
        seen = {hash, place};
      }
    }
    boxes[i] = box;
  }
}

packed::Tree KdTree::view() const {
  const float* x = rows_.get();
  const std::size_t length = input_.size() + kLeafSize;
  packed::Tree tree = {nodes_.data(),
                       points_.get(),
                       leaves_.data(),
                       size(),
                       static_cast<std::int32_t>(leaves_.size()),
                       {x, x + length, x + 2 * length},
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
KdTree::Cut KdTree::split_at_median(std::span<packed::Point> points, const Box& box) const {
  const int axis = longest_axis(box.high - box.low);
  const auto coordinate = [&](const packed::Point& point) { return input_[point.index][axis]; };
  const auto middle = points.begin() + points.size() / 2;
  std::nth_element(points.begin(), middle, points.end(),
                   [&](const auto& a, const auto& b) { return coordinate(a) < coordinate(b); });
  return {axis, static_cast<float>(coordinate(*middle) - origin_[axis])};
}

void KdTree::split(std::vector<Cell>& cells, std::size_t at, bool recursively) {
  Cell& cell = cells[at];
  const std::int32_t first = cell.node.first, count = cell.node.count;
  const std::span points = points_of(cell.node);
  cell.node = node_around(points), cell.open = false;
  cell.node.first = first, cell.node.count = count;
  if (count <= kLeafSize) return;

  const int axis = longest_axis(unpack(cell.node.high) - unpack(cell.node.low));
  cell.cut = {axis, (cell.node.low[axis] + cell.node.high[axis]) / 2};
  std::int32_t lower = cell.depth < kMidpointDepth ? partition(points, axis, cell.cut.at) : 0;
  if (lower == 0 || lower == count) {
    const Box box = box_of(points);
    if (box.low == box.high) {
      return std::sort(points.begin(), points.end(),
                       [](const auto& a, const auto& b) { return a.index < b.index; });
    }
    cell.cut = split_at_median(points, box), lower = count / 2;
  }

  const auto child = static_cast<std::int32_t>(cells.size());
  const int depth = cell.depth + 1;
  cell.node.first = child, cell.node.count = 0;
  cells.push_back({{{}, {}, first, lower}, {}, depth, true});
  cells.push_back({{{}, {}, first + lower, count - lower}, {}, depth, true});
  if (recursively) split(cells, child, true), split(cells, child + 1, true);
}

}  // namespace face3dx
