#include "face3dx/distance_transform.hpp"

#include "packing.hpp"
#include "parallel.hpp"

namespace face3dx {
namespace {

constexpr std::int64_t kTileCells = 1 << 16;
constexpr std::int64_t kRoundCells = 1 << 24;  // between two looks for an interrupt

// The cells in the grid, in a slice of it, in a slice of that, and so on down to a line.
using Sizes = std::vector<std::int64_t>;

// Two sweeps run from the ends to the middle, and back. Moving cells between cores would take as
// long as the work itself, so each half stays with one thread.
void manhattan(const std::uint8_t* occupied, const Sizes& sizes, float* distances, Team& team) {
  const std::int64_t size = sizes[1], slices = sizes[0] / size, round = tiles_of(kRoundCells, size);
  const std::int64_t middle = tiles_of(slices, 2), halves[2] = {middle, slices - middle};
  const auto sweep = [&](bool inwards, std::int64_t from, int way, std::int64_t first,
                         std::int64_t end) {
    kernels::active().sweep_manhattan({inwards ? occupied + from * size : nullptr,
                                       distances + from * size, &sizes[1],
                                       static_cast<int>(sizes.size()) - 1, way, first, end});
  };
  for (const bool inwards : {true, false}) {
    for (std::int64_t first = 0; first < middle; first += round) {
      team.run(2, 1, [&](std::int64_t half, std::int64_t) {
        const int way = (half == 0) == inwards ? 1 : -1;
        const std::int64_t from = inwards ? half * (slices - 1) : middle - 1 + half;
        sweep(inwards, from, way, first, std::min(first + round, halves[half]));
      });
    }
    if (inwards && slices > 1) sweep(false, middle - 1, 1, 1, 2), sweep(false, middle, -1, 1, 2);
  }
}

// The last axis is scanned, and each other axis then spreads the result.
void euclidean(const std::uint8_t* occupied, const Sizes& sizes, float* distances, Team& team) {
  const kernels::Table& table = kernels::active();
  const std::int64_t line = sizes.back();
  team.run(sizes[0] / line, tiles_of(kTileCells, line), [&](std::int64_t first, std::int64_t end) {
    table.scan_lines(occupied + first * line, end - first, line, distances + first * line);
  });

  for (std::size_t axis = sizes.size() - 1; axis-- > 0;) {
    const std::int64_t slab = sizes[axis], stride = sizes[axis + 1], length = slab / stride;
    const std::int64_t width =
        std::min(stride, tiles_of(kTileCells, length * kernels::kMaxLanes) * kernels::kMaxLanes);
    const std::int64_t strips = tiles_of(stride, width);
    const auto spread = [&](std::int64_t first, std::int64_t end) {
      Scratch scratch(2 * length * kernels::kMaxLanes);
      for (std::int64_t strip = first; strip < end; ++strip) {
        const std::int64_t left = strip % strips * width;
        table.spread_euclidean({distances + strip / strips * slab + left, length, stride,
                                std::min(width, stride - left), scratch.data()});
      }
    };
    team.run(sizes[0] / slab * strips, tiles_of(kTileCells, length * width), spread);
  }
}

}  // namespace

void distance_transform(const std::uint8_t* occupied, std::span<const std::int64_t> shape,
                        GridMetric metric, float* distances, int threads) {
  Sizes sizes(shape.begin(), shape.end());
  for (std::size_t axis = sizes.size() - 1; axis-- > 0;) sizes[axis] *= sizes[axis + 1];
  // On a line the metrics agree.
  const bool swept = metric == GridMetric::kManhattan && sizes.size() > 1;
  Team team(sizes[0] > (swept ? 8 : 2) * kTileCells ? threads : 1);
  (swept ? manhattan : euclidean)(occupied, sizes, distances, team);
}

}  // namespace face3dx
