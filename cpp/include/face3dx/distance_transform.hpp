// The distance from each cell of a grid to the nearest occupied one.
#pragma once

#include <cstdint>
#include <span>

namespace face3dx {

enum class GridMetric { kManhattan, kEuclidean };

// Row-major, with any number of axes, each of 1 to 2^24 cells. Infinity if no cell is occupied.
void distance_transform(const std::uint8_t* occupied, std::span<const std::int64_t> shape,
                        GridMetric metric, float* distances, int threads);

}  // namespace face3dx
