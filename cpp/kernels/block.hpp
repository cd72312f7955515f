// The core of a matrix product, for factors that BLAS would need copied out first.
#pragma once

#include "simd.hpp"
#include "table.hpp"

namespace face3dx::kernels {
namespace {

// As much of a product as fits the registers: a few rows, each kPanel wide.
struct Block {
  static constexpr int kParts = kPanel / kLanes, kRows = 12 / kParts;

  Floats sums[kRows][kParts] = {};

  // Adds row(i)[k] * panel[k * stride + j] at (i, j), for each k in [first, end).
  template <class Row>
  FACE3DX_INLINE void add(Row row, const float* panel, std::int64_t stride, int first, int end) {
    const float* rows[kRows];
#pragma GCC unroll 12
    for (int i = 0; i < kRows; ++i) rows[i] = row(i);
#pragma GCC unroll 2
    for (std::int64_t k = first; k < end; ++k) {
      each([&](int i, int part) {
        sums[i][part] =
            fma(splat(rows[i][k]), load(panel + k * stride + part * kLanes), sums[i][part]);
      });
    }
  }

  FACE3DX_INLINE void write(float* to, std::int64_t stride, int rows, int columns) const {
    each([&](int i, int part) {
      if (i < rows) store(to + i * stride + part * kLanes, sums[i][part], columns - part * kLanes);
    });
  }

  template <class Work>
  static FACE3DX_INLINE void each(Work work) {
#pragma GCC unroll 12
    for (int i = 0; i < kRows * kParts; ++i) work(i / kParts, i % kParts);
  }
};

}  // namespace
}  // namespace face3dx::kernels
