#include "face3dx/distance_matrix.hpp"

#include "packing.hpp"
#include "parallel.hpp"

namespace face3dx {
namespace {

// A chunk of kTileA rows stays in the second-level cache while b's rows stream past it.
constexpr std::int64_t kTileA = 64, kTileB = 512;
constexpr std::int64_t kWorthThreads = 1 << 20;  // terms
constexpr std::int64_t kWorthCentring = 16;      // rows on each side
// An L1 distance this far below the rows' sizes has lost too many digits to cancellation.
constexpr double kCancelled = 1.0 / 8;

// Faces are nearly equal, so the faster form of L1 works about one of them. The pairs that still
// cancel are done again in the plain form.
void l1_about(const float* centre, kernels::RowTile tile) {
  const kernels::RowTile plain = tile;
  std::vector<kernels::RowSums> sums(tile.a_count + tile.b_count);
  tile.centre = centre, tile.sums = sums.data();
  kernels::active().twice_larger(tile);

  std::vector<std::pair<std::int64_t, std::int64_t>> cancelled;
  for (std::int64_t i = 0; i < tile.a_count; ++i) {
    for (std::int64_t j = 0; j < tile.b_count; ++j) {
      const kernels::RowSums a = sums[i], b = sums[tile.a_count + j];
      double& distance = tile.distances[i * tile.distances_stride + j];
      distance -= a.values + b.values;
      if (!(distance >= kCancelled * (a.sizes + b.sizes))) cancelled.emplace_back(i, j);
    }
  }
  const auto again = [&](std::int64_t i, std::int64_t j, std::int64_t rows, std::int64_t columns) {
    std::vector<double> distances(rows * columns);
    kernels::active().l1({plain.a + i * plain.length, plain.b + j * plain.length, rows, columns,
                          plain.length, distances.data(), columns, plain.scratch});
    return distances;
  };
  // One pair alone is as slow as about ten in a tile.
  const bool many = 10 * std::ssize(cancelled) > tile.a_count * tile.b_count;
  const auto all = many ? again(0, 0, tile.a_count, tile.b_count) : std::vector<double>();
  for (const auto& [i, j] : cancelled) {
    tile.distances[i * tile.distances_stride + j] =
        many ? all[i * tile.b_count + j] : again(i, j, 1, 1)[0];
  }
}

}  // namespace

void distance_matrix(Rows a, Rows b, std::int64_t length, RowMetric metric, double* distances,
                     int threads) {
  const kernels::Table& table = kernels::active();
  const auto kernel = std::array{table.l1, table.squared_l2, table.sum_l2,
                                 table.sum_cosine}[static_cast<int>(metric)];
  std::fill_n(distances, a.count * b.count, 0.0);
  if (a.count == 0 || b.count == 0) return;
  // Equal tiles share out evenly. A pair's result does not depend on the tile that it is in.
  const std::int64_t down = tiles_of(a.count, kTileA), height = 2 * tiles_of(a.count, 2 * down);
  const std::int64_t across = std::max(tiles_of(b.count, kTileB), tiles_of(threads, down));
  const std::int64_t width = tiles_of(b.count, across), columns = tiles_of(b.count, width);
  const bool centred = metric == RowMetric::kL1 && std::min(a.count, b.count) >= kWorthCentring;
  const bool small = a.count * b.count * length < kWorthThreads;
  parallel_for(tiles_of(a.count, height) * columns, 1, small ? 1 : threads, [&](auto tile, auto) {
    const std::int64_t i = tile / columns * height, j = tile % columns * width;
    const std::int64_t a_count = std::min(height, a.count - i);
    Scratch scratch((a_count + kernels::kMaxBlock) * kernels::kRowChunk);
    const kernels::RowTile rows = {a.values + i * length,
                                   b.values + j * length,
                                   a_count,
                                   std::min(width, b.count - j),
                                   length,
                                   distances + i * b.count + j,
                                   b.count,
                                   scratch.data()};
    centred ? l1_about(b.values, rows) : kernel(rows);
  });
}

void byte_products(const std::int8_t* rows, std::int64_t count, std::span<const std::int8_t> query,
                   float* products) {
  constexpr int kWidest = 4 * kernels::kMaxLanes;  // bytes in a vector
  std::vector<std::int16_t> padded(tiles_of(std::ssize(query), kWidest) * kWidest);
  std::copy(query.begin(), query.end(), padded.begin());
  kernels::active().byte_products(rows, count, static_cast<int>(query.size()), padded.data(),
                                  static_cast<int>(padded.size()), products);
}

}  // namespace face3dx
