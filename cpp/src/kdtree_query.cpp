// Searching the tree. The vector kernel answers in single precision; an answer that rounding may
// have decided is searched again in double precision, so every answer is exact.
#include <bit>
#include <limits>
#include <numeric>

#include "face3dx/kdtree.hpp"
#include "packing.hpp"
#include "parallel.hpp"

namespace face3dx {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The order that sorts `keys`, which are below `limit`, by their leading 16 bits.
std::vector<std::int32_t> radix_order(const std::vector<std::int32_t>& keys, std::uint32_t limit) {
  const int ignored = std::max(0, static_cast<int>(std::bit_width(limit)) - 16);
  std::vector<std::int32_t> order(keys.size()), sorted(keys.size());
  std::iota(order.begin(), order.end(), 0);
  for (const int shift : {ignored, ignored + 8}) {
    std::array<std::int32_t, 257> starts = {};
    for (const std::int32_t key : keys) ++starts[(key >> shift & 255) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (const std::int32_t i : order) sorted[starts[keys[i] >> shift & 255]++] = i;
    order.swap(sorted);
  }
  return order;
}

// A distance within which no point lies, given the squared one that the kernel found clear.
double surely_clear(float clearance, const packed::Point& query) {
  constexpr double kRounding = 4 * std::numeric_limits<float>::epsilon();
  const double size = std::abs(query.x) + std::abs(query.y) + std::abs(query.z);
  return std::sqrt(clearance) * (1 - kRounding) - kRounding * size - 1e-17;
}

}  // namespace

struct KdTree::Neighbour {
  double squared_distance;
  std::int64_t index;

  bool operator<(const Neighbour& other) const { return squared_distance < other.squared_distance; }
};

KdTree::Batch KdTree::batch(Points queries) const {
  constexpr std::size_t kTogether = 8;  // descents that overlap hide each other's latency
  std::vector<std::int32_t> near(queries.size());
  for (std::size_t first = 0; first < queries.size(); first += kTogether) {
    float at[kTogether][3];
    std::int32_t node[kTogether] = {};
    for (std::size_t i = 0; i < kTogether; ++i) {
      const packed::Point query = pack(queries[std::min(first + i, queries.size() - 1)], 0);
      at[i][0] = query.x, at[i][1] = query.y, at[i][2] = query.z;
    }
    for (std::int32_t moved = 1; moved;) {
      moved = 0;
#pragma GCC unroll 8
      for (std::size_t i = 0; i < kTogether; ++i) {
        const Fork& fork = forks_[node[i]];
        const std::int32_t next = fork.lower + (at[i][fork.axis] > fork.at);
        moved |= next ^ node[i];
        node[i] = next;
      }
    }
    for (std::size_t i = 0; i < std::min(kTogether, queries.size() - first); ++i) {
      near[first + i] = nodes_[node[i]].first + nodes_[node[i]].count / 2;
    }
  }
  Batch batch = {std::vector<packed::Point>(queries.size()), radix_order(near, size())};
  for (std::size_t i = 0; i < queries.size(); ++i) {
    batch.points[i] = pack(queries[batch.source[i]], near[batch.source[i]]);
  }
  return batch;
}

// Calls visit(squared distance, index) for the points within `bound`, which it may lower.
template <class Visit>
void KdTree::walk(std::int32_t node, Vec3 query, const double& bound, Visit&& visit) const {
  const std::int32_t first = nodes_[node].first;
  if (nodes_[node].count > 0) {
    for (const Site& site : std::span(sites_).subspan(first, nodes_[node].count)) {
      const double distance = squared_norm(site.point - query);
      if (distance < bound) visit(distance, site.index);
    }
    return;
  }
  const double distances[2] = {boxes_[first].squared_distance(query),
                               boxes_[first + 1].squared_distance(query)};
  const int nearer = distances[1] < distances[0];
  for (const int child : {nearer, 1 - nearer}) {
    if (distances[child] < bound) walk(first + child, query, bound, visit);
  }
}

void KdTree::search_exactly(Vec3 query, std::size_t k, std::vector<Neighbour>& heap) const {
  heap.clear();
  double bound = kInfinity;
  walk(0, query, bound, [&](double distance, std::int64_t index) {
    if (heap.size() == k) std::pop_heap(heap.begin(), heap.end()), heap.pop_back();
    heap.push_back({distance, index});
    std::push_heap(heap.begin(), heap.end());
    if (heap.size() == k) bound = heap.front().squared_distance;
  });
  std::sort_heap(heap.begin(), heap.end());
  heap.resize(k, {kInfinity, size()});
}

void KdTree::query_tile(Points queries, int k, double* distances, std::int64_t* indices) const {
  const Batch ordered = batch(queries);
  const int count = static_cast<int>(queries.size());
  const bool vectorised = k < size() && k <= kernels::kMaxNeighbours;
  std::vector<std::int32_t> places(vectorised ? count * k : 0);
  std::vector<float> clearance(count);
  if (vectorised) {
    kernels::active().nearest(view(), ordered.points.data(), count, k, places.data(),
                              clearance.data());
  }

  std::vector<Neighbour> found(k);
  for (int i = 0; i < count; ++i) {
    const std::int64_t row = ordered.source[i];
    const Vec3 query = queries[row];
    bool exact = vectorised && places[i * k + k - 1] >= 0;
    if (exact) {
      for (int rank = 0; rank < k; ++rank) {  // rounding may have swapped close neighbours
        const Site& site = sites_[places[i * k + rank]];
        const Neighbour next = {squared_norm(site.point - query), site.index};
        int to = rank;
        for (; to > 0 && next < found[to - 1]; --to) found[to] = found[to - 1];
        found[to] = next;
      }
      const double clear = std::max(0.0, surely_clear(clearance[i], ordered.points[i]));
      exact = found[k - 1].squared_distance <= clear * clear;
    }
    if (!exact) search_exactly(query, k, found);
    for (int rank = 0; rank < k; ++rank) {
      distances[row * k + rank] = std::sqrt(found[rank].squared_distance);
      indices[row * k + rank] = found[rank].index;
    }
  }
}

void KdTree::query(Points queries, int k, double* distances, std::int64_t* indices,
                   int threads) const {
  // Large tiles put close queries together. An even number of equal ones shares out well.
  const std::int64_t largest = k > kernels::kMaxNeighbours ? 1 + (1 << 17) / k : 10000;
  const std::int64_t count = std::ssize(queries);
  const std::int64_t tiles =
      count < 1024 ? tiles_of(count, largest) : 2 * tiles_of(count, 2 * largest);
  if (tiles == 0) return;
  parallel_for(count, tiles_of(count, tiles), threads, [&](std::int64_t first, std::int64_t end) {
    query_tile(queries.subspan(first, end - first), k, distances + first * k, indices + first * k);
  });
}

}  // namespace face3dx
