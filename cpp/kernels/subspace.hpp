// One step of a robust fit of rows by a few modes.
#pragma once

#include "alignment.hpp"
#include "block.hpp"

namespace face3dx::kernels {
namespace {

// Each value's target is its fit, moved towards it by its weight.
FACE3DX_INLINE void reweight(const SubspaceTile& tile) {
  const float sharpness = 1 / (tile.scale * tile.scale);
  for (int i = 0; i < tile.count * tile.length; i += kLanes) {
    const Floats value = load(tile.rows + i), fit = load(tile.fits + i);
    const Floats residual = value != 0 ? value - fit : Floats{};
    store(tile.fits + i, fma(residual, robust_weight(residual * residual * sharpness), fit));
  }
}

// result = left * right, where `right` is in panels, one after the other.
FACE3DX_INLINE void multiply(const float* left, int rows, int terms, const float* right,
                             int columns, float* result) {
  for (int column = 0; column < columns; column += kPanel) {
    for (int row = 0; row < rows; row += Block::kRows) {
      Block block;
      block.add([&](int i) { return left + min(row + i, rows - 1) * terms; },
                right + column * terms, kPanel, 0, terms);
      block.write(result + row * columns + column, columns, rows - row, kPanel);
    }
  }
}

void subspace_step(const SubspaceTile& tile) {
  reweight(tile);
  multiply(tile.fits, tile.count, tile.length, tile.transposed, tile.rank, tile.coefficients);
  for (int i = 0; i < tile.count * tile.rank; ++i) tile.coefficients[i] *= tile.shrinkage[i];
  multiply(tile.coefficients, tile.count, tile.rank, tile.modes, tile.length, tile.fits);
}

}  // namespace
}  // namespace face3dx::kernels
