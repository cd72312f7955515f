#include "face3dx/distance_matrix.hpp"

#include "packing.hpp"
#include "parallel.hpp"

namespace face3dx {
namespace {

// A chunk of kTileA rows stays in the second-level cache while b's rows stream past it.
constexpr std::int64_t kTileA = 48, kTileB = 108;

}  // namespace

void distance_matrix(Rows a, Rows b, std::int64_t length, RowMetric metric, double* distances,
                     int threads) {
  const kernels::Table& table = kernels::active();
  const auto kernel = metric == RowMetric::kL1      ? table.l1
                      : metric == RowMetric::kSumL2 ? table.sum_l2
                                                    : table.sum_cosine;
  std::fill_n(distances, a.count * b.count, 0.0);
  const std::int64_t across = tiles_of(b.count, kTileB);
  parallel_for(tiles_of(a.count, kTileA) * across, 1, threads, [&](std::int64_t tile, auto) {
    const std::int64_t i = tile / across * kTileA, j = tile % across * kTileB;
    const std::int64_t a_count = std::min(kTileA, a.count - i);
    Scratch scratch((a_count + kernels::kMaxBlock) * kernels::kRowChunk);
    kernel({a.values + i * length, b.values + j * length, a_count, std::min(kTileB, b.count - j),
            length, distances + i * b.count + j, b.count, scratch.data()});
  });
}

}  // namespace face3dx
