#include "face3dx/distance_transform.hpp"

#include "packing.hpp"
#include "parallel.hpp"

namespace face3dx {
namespace {

constexpr std::int64_t kTileCells = 1 << 16;

}  // namespace

// Both metrics separate: the last axis is scanned, and each other axis then spreads the result.
void distance_transform(const std::uint8_t* occupied, std::span<const std::int64_t> shape,
                        GridMetric metric, float* distances, int threads) {
  const kernels::Table& table = kernels::active();
  const bool euclidean = metric == GridMetric::kEuclidean;
  std::int64_t cells = 1;
  for (const std::int64_t length : shape) cells *= length;
  Team team(cells > 2 * kTileCells ? threads : 1);

  std::int64_t stride = shape.back();
  team.run(cells / stride, tiles_of(kTileCells, stride), [&](std::int64_t first, std::int64_t end) {
    table.scan_lines(occupied + first * stride, end - first, stride, distances + first * stride);
  });

  for (std::size_t axis = shape.size() - 1; axis-- > 0; stride *= shape[axis]) {
    const std::int64_t length = shape[axis], slab = length * stride;
    const std::int64_t width =
        std::min(stride, tiles_of(kTileCells, length * kernels::kMaxLanes) * kernels::kMaxLanes);
    const std::int64_t strips = tiles_of(stride, width);
    const auto spread = [&](std::int64_t first, std::int64_t end) {
      Scratch scratch(euclidean ? 2 * length * kernels::kMaxLanes : 0);
      for (std::int64_t strip = first; strip < end; ++strip) {
        const std::int64_t left = strip % strips * width;
        (euclidean ? table.spread_euclidean : table.spread_manhattan)(
            {distances + strip / strips * slab + left, length, stride,
             std::min(width, stride - left), scratch.data()});
      }
    };
    team.run(cells / slab * strips, tiles_of(kTileCells, length * width), spread);
  }
}

}  // namespace face3dx
