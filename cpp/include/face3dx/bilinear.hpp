// Between points and images: each point belongs to the four cells around it, by its nearness.
#pragma once

#include <cstdint>
#include <span>

namespace face3dx {

// Places in images of at least 2 x 2 cells. Those outside count as on the nearest edge.
struct Pixels {
  std::span<const double> x, y;  // columns and rows
  int rows, columns;
};

// The number of the cell that is nearest to each place, row by row.
void nearest_cells(const Pixels& at, std::int64_t* cells);

// From (planes, rows, columns) images to (planes, places) values.
void interpolate(const Pixels& at, const float* images, std::int64_t planes, float* values);

// The transpose of that, added to the images. One more image gets the shares themselves.
void splat(const Pixels& at, const float* values, std::int64_t planes, float* images);

}  // namespace face3dx
