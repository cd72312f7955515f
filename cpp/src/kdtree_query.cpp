// Searching the tree. The vector kernel answers in single precision; an answer that rounding may
// have decided is searched again in double precision, so every answer is exact.
#include <bit>
#include <cstring>
#include <limits>
#include <numeric>

#include "face3dx/kdtree.hpp"
#include "packing.hpp"
#include "parallel.hpp"

namespace face3dx {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The places that put points in the order of their indices' top bits: a counting sort.
std::vector<std::int32_t> sorted_places(const std::vector<packed::Point>& points) {
  std::int32_t least = INT32_MAX, most = 0;
  for (const auto& point : points)
    least = std::min(least, point.index), most = std::max(most, point.index);
  const std::uint32_t range = std::max(0, most - least);
  const int ignored = std::bit_width(range / (points.size() + 1));
  std::vector<std::int32_t> starts((range >> ignored) + 2), places(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) {
    places[i] = starts[((points[i].index - least) >> ignored) + 1]++;
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (std::size_t i = 0; i < points.size(); ++i) {
    places[i] += starts[(points[i].index - least) >> ignored];
  }
  return places;
}

// Whether no other point can be as near, given the squared distance that the kernel found clear.
bool surely_clear(double distance, float clearance, const packed::Point& query) {
  constexpr double kRounding = 4 * std::numeric_limits<float>::epsilon();
  const double size = std::abs(query.x) + std::abs(query.y) + std::abs(query.z);
  const double furthest = distance + kRounding * (distance + size) + 1e-17;
  return distance == 0 || furthest * furthest <= clearance;
}

}  // namespace

struct KdTree::Neighbour {
  double squared_distance;
  std::int64_t index;

  bool operator<(const Neighbour& other) const { return squared_distance < other.squared_distance; }
};

KdTree::Batch KdTree::batch(Points queries) const {
  constexpr std::size_t kTogether = 8;  // descents that overlap hide each other's latency
  const Fork* const forks = forks_.data();
  std::vector<packed::Point> packed(tiles_of(std::ssize(queries), kTogether) * kTogether);
  for (std::size_t i = 0; i < queries.size(); ++i) packed[i] = pack(queries[i] - origin_);
  for (std::size_t first = 0; first < queries.size(); first += kTogether) {
    std::uint32_t at[kTogether][4];
    for (std::size_t i = 0; i < kTogether; ++i) {
      const auto coordinates = std::bit_cast<std::array<float, 4>>(packed[first + i]);
      for (int axis = 0; axis < 4; ++axis)
        at[i][axis] = axis < 3 ? ordered_bits(coordinates[axis]) : 0;
    }
    std::uint64_t node[kTogether] = {};
    for (std::uint32_t axes = 0; axes != 3;) {
#pragma GCC unroll 32
      for (std::size_t step = 0; step < 4 * kTogether; ++step) {
        const std::size_t i = step % kTogether;
        const Fork& fork = forks[node[i]];
        node[i] = std::uint64_t{fork.lower} + (at[i][fork.at & 3] > fork.at);
      }
      axes = 3;
#pragma GCC unroll 8
      for (const std::uint64_t reached : node) axes &= forks[reached].at;
    }
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kTogether; ++i) packed[first + i].index = forks[node[i]].at >> 2;
  }
  packed.resize(queries.size());

  const std::vector<std::int32_t> places = sorted_places(packed);
  Batch batch = {std::vector<packed::Point>(queries.size()),
                 std::vector<std::int32_t>(queries.size())};
  for (std::int32_t i = 0; i < std::ssize(queries); ++i) {
    batch.points[places[i]] = packed[i], batch.source[places[i]] = i;
  }
  return batch;
}

// The top of the heap is the furthest of the neighbours so far.
void KdTree::search_exactly(std::int32_t node, Vec3 query, std::vector<Neighbour>& heap) const {
  const std::int32_t first = nodes_[node].first;
  if (nodes_[node].count > 0) {
    for (const packed::Point& site : std::span(points_).subspan(first, nodes_[node].count)) {
      const Neighbour found = {squared_norm(input_[site.index] - query), site.index};
      if (!(found < heap.front())) continue;
      std::pop_heap(heap.begin(), heap.end());
      heap.back() = found;
      std::push_heap(heap.begin(), heap.end());
    }
    return;
  }
  const double distances[2] = {boxes_[first].squared_distance(query),
                               boxes_[first + 1].squared_distance(query)};
  const int nearer = distances[1] < distances[0];
  for (const int child : {nearer, 1 - nearer}) {
    if (distances[child] < heap.front().squared_distance)
      search_exactly(first + child, query, heap);
  }
}

template <int kFixed>
void KdTree::query_tile(Points queries, int asked, double* distances, std::int64_t* indices) const {
  const int k = kFixed ? kFixed : asked, count = static_cast<int>(queries.size());
  const int stride = static_cast<int>(tiles_of(count, kernels::kMaxLanes)) * kernels::kMaxLanes;
  const Batch ordered = batch(queries);
  const bool vectorised = k < size() && k <= kernels::kMaxNeighbours;
  std::vector<std::int32_t> nearest(vectorised ? stride * k : 0);
  std::vector<float> clearance(stride);
  if (vectorised) {
    kernels::active().nearest(
        {view(), ordered.points.data(), count, k, stride, nearest.data(), clearance.data()});
  }
  for (std::int32_t& place : nearest) place = place < 0 ? -1 : points_[place].index;

  std::vector<Neighbour> heap;
  for (int i = 0; i < count; ++i) {
    const std::int64_t row = ordered.source[i];
    const Vec3 query = queries[row];
    double* const row_distances = distances + row * k;
    std::int64_t* const row_indices = indices + row * k;
    if (vectorised && nearest[(k - 1) * stride + i] >= 0) {
      for (int rank = 0; rank < k; ++rank) {
        const std::int32_t index = nearest[rank * stride + i];
        const double distance = norm(input_[index] - query);
        int to = rank;  // rounding may have swapped close neighbours
        for (; to > 0 && distance < row_distances[to - 1]; --to) {
          row_distances[to] = row_distances[to - 1], row_indices[to] = row_indices[to - 1];
        }
        row_distances[to] = distance, row_indices[to] = index;
      }
      if (surely_clear(row_distances[k - 1], clearance[i], ordered.points[i])) continue;
    }
    heap.assign(k, {kInfinity, size()});
    search_exactly(0, query, heap);
    std::sort_heap(heap.begin(), heap.end());
    for (int rank = 0; rank < k; ++rank) {
      row_distances[rank] = std::sqrt(heap[rank].squared_distance);
      row_indices[rank] = heap[rank].index;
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
  const auto answer = k == 1 ? &KdTree::query_tile<1> : &KdTree::query_tile<0>;
  parallel_for(count, tiles_of(count, tiles), threads, [&](std::int64_t first, std::int64_t end) {
    (this->*answer)(queries.subspan(first, end - first), k, distances + first * k,
                    indices + first * k);
  });
}

}  // namespace face3dx
