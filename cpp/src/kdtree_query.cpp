// Searching the tree. The vector kernel lists candidates in single precision, and they are ranked
// in double precision. A query that the kernel leaves undecided is searched again exactly.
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

}  // namespace

struct KdTree::Neighbour {
  double squared_distance;
  std::int64_t index;

  bool operator<(const Neighbour& other) const {
    return squared_distance <= other.squared_distance &&
           (squared_distance < other.squared_distance || index < other.index);
  }
};

KdTree::Batch KdTree::batch(Points queries) const {
  constexpr std::size_t kTogether = 8;  // descents that overlap hide each other's latency
  const Fork* const forks = forks_.data();
  std::vector<packed::Point> packed(tiles_of(std::ssize(queries), kTogether) * kTogether);
  for (std::size_t i = 0; i < queries.size(); ++i) packed[i] = pack(queries[i] - origin_);
  for (std::size_t first = 0; first < queries.size(); first += kTogether) {
    std::array<std::uint32_t, 4> at[kTogether];
    for (std::size_t i = 0; i < kTogether; ++i) at[i] = ordered_bits(packed[first + i]);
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
    const std::span sites = points_of(nodes_[node]);
    const std::size_t most = std::max<std::size_t>(packed::kLeafSize, heap.size());
    for (const packed::Point& site : sites.first(std::min(sites.size(), most))) {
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
    if (distances[child] <= heap.front().squared_distance)
      search_exactly(first + child, query, heap);
  }
}

template <int kFixed>
void KdTree::query_tile(Points queries, int asked, double* distances, std::int64_t* indices) const {
  constexpr int kChunk = 7 * kernels::kMaxLanes;  // queries whose candidates stay in the cache
  const int k = kFixed ? kFixed : asked, room = k + kernels::kMaxTies;
  const bool vectorised = k <= std::min(size(), kernels::kMaxNeighbours);
  const Batch ordered = batch(queries);
  const packed::Tree tree = view();
  const Vec3* const sites = input_.data();
  std::vector<std::int32_t> candidates(vectorised ? kChunk * room : 0);
  std::int32_t counts[kChunk] = {};
  std::vector<Neighbour> ranked;

  for (int first = 0; first < std::ssize(queries); first += kChunk) {
    const int count = std::min(kChunk, static_cast<int>(queries.size()) - first);
    if (vectorised) {
      kernels::active().nearest(
          {tree, ordered.points.data() + first, count, k, kChunk, candidates.data(), counts});
    }
    for (int i = 0; i < count; ++i) {
      const std::int64_t row = ordered.source[first + i];
      const Vec3 query = queries[row];
      const auto candidate = [&](int rank) {
        const std::int32_t index = candidates[rank * kChunk + i];
        return Neighbour{squared_norm(sites[index] - query), index};
      };
      const auto write = [&](int rank, Neighbour neighbour) {
        distances[row * k + rank] = neighbour.squared_distance;
        indices[row * k + rank] = neighbour.index;
      };
      if (counts[i] == k) {
        bool increasing = true;
        double last = -1;
        for (int rank = 0; rank < k; ++rank) {
          const Neighbour next = candidate(rank);
          increasing &= last < next.squared_distance, last = next.squared_distance;
          write(rank, next);
        }
        if (increasing) continue;
      }
      if (counts[i] > 0 &&
          counts[i] <= room) {  // an insertion sort, as only close neighbours are out of order
        ranked.resize(room);
        for (int rank = 0; rank < counts[i]; ++rank) {
          const Neighbour next = candidate(rank);
          int to = rank;
          for (; to > 0 && next < ranked[to - 1]; --to) ranked[to] = ranked[to - 1];
          ranked[to] = next;
        }
      } else {
        ranked.assign(k, {kInfinity, size()});
        search_exactly(0, query, ranked);
        std::sort_heap(ranked.begin(), ranked.end());
      }
      for (int rank = 0; rank < k; ++rank) write(rank, ranked[rank]);
    }
  }
  for (double& distance : std::span(distances, queries.size() * k)) distance = std::sqrt(distance);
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
