#include "face3dx/distance_matrix.hpp"

#include "packing.hpp"
#include "parallel.hpp"

namespace face3dx {
namespace {

// A chunk of kTileA rows stays in the second-level cache while b's rows stream past it.
constexpr std::int64_t kTileA = 64, kTileB = 512;
constexpr std::int64_t kWorthThreads = 1 << 20;  // terms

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
  const bool small = a.count * b.count * length < kWorthThreads;
  parallel_for(tiles_of(a.count, height) * columns, 1, small ? 1 : threads, [&](auto tile, auto) {
    const std::int64_t i = tile / columns * height, j = tile % columns * width;
    const std::int64_t a_count = std::min(height, a.count - i);
    Scratch scratch((a_count + kernels::kMaxBlock) * kernels::kRowChunk);
    kernel({a.values + i * length, b.values + j * length, a_count, std::min(width, b.count - j),
            length, distances + i * b.count + j, b.count, scratch.data()});
  });
}

}  // namespace face3dx
