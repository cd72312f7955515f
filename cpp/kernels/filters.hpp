// Filters of images. Each is a matrix product whose factors are read where they lie, as windows of
// the image or of the filter.
#pragma once

#include "block.hpp"

namespace face3dx::kernels {
namespace {

// The rows are pixels, and the columns output channels.
void convolve(const ConvolutionTile& tile) {
  for (int first = 0; first < tile.pixels; first += Block::kRows) {
    Block block;
    for (int line = 0; line < tile.lines; ++line) {
      const float* image = tile.image + line * tile.image_stride;
      block.add([&](int i) { return image + tile.windows[min(first + i, tile.pixels - 1)]; },
                tile.weights + std::int64_t{line} * tile.length * kPanel, kPanel, 0, tile.length);
    }
    Block::each([&](int i, int part) {
      Floats& sum = block.sums[i][part];
      sum = max(splat(tile.least), sum + load(tile.biases + part * kLanes));
    });
    block.write(tile.result + first * tile.result_stride, tile.result_stride, tile.pixels - first,
                tile.channels);
  }
}

// A symmetric filter is a banded Toeplitz matrix, whose rows are its taps at each offset.
void filter(const FilterTile& tile) {
  const int rows = tile.rows, columns = tile.columns, reach = tile.reach;
  const std::int64_t width = (columns + kPanel - 1) / kPanel * kPanel;
  for (int top = 0; top < rows; top += Block::kRows) {
    for (int left = 0; left < columns; left += kPanel) {
      Block block;
      block.add([&](int i) { return tile.image + std::int64_t{columns} * min(top + i, rows - 1); },
                tile.across + left, -1, max(left - reach, 0), min(left + kPanel + reach, columns));
      block.write(tile.scratch + top * width + left, width, rows - top, kPanel);
    }
  }
  for (int top = 0; top < rows; top += Block::kRows) {
    for (int left = 0; left < columns; left += kPanel) {
      Block block;
      block.add([&](int i) { return tile.down - (top + i); }, tile.scratch + left, width,
                max(top - reach, 0), min(top + Block::kRows + reach, rows));
      block.write(tile.result + std::int64_t{columns} * top + left, columns, rows - top,
                  columns - left);
    }
  }
}

// The compiler makes one instruction of each vector's products and their first sums.
void shifted_products(const std::int16_t* image, std::int64_t stride, const std::int16_t* other,
                      std::int64_t length, std::int32_t* products) {
  std::int32_t sums[kShifts] = {};
  for (std::int64_t i = 0; i < length; ++i) {
#pragma GCC unroll 8
    for (int shift = 0; shift < kShifts; ++shift)
      sums[shift] += image[shift * stride + i] * other[i];
  }
  for (int shift = 0; shift < kShifts; ++shift) products[shift] = sums[shift];
}

}  // namespace
}  // namespace face3dx::kernels
