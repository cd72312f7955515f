// Distances between rows, a cache-sized chunk of columns and a register-sized block at a time.
#pragma once

#include "vectors.hpp"

namespace face3dx::kernels {
namespace {

// A metric reads kParts vectors of each row at a time. pack() lays out one such group, and
// finish() turns the sum of the terms into a distance.
struct L1 {
  static constexpr int kParts = 1, kBlockA = 3, kBlockB = 3;

  static FACE3DX_INLINE void pack(const float* from, Floats* to) { to[0] = load(from); }
  static FACE3DX_INLINE Floats add(const Floats* a, const Floats* b, Floats total) {
    return total + abs(a[0] - b[0]);
  }
  static double finish(float total, int) { return total; }
};

FACE3DX_INLINE Vectors as_vectors(const Floats* parts) { return {parts[0], parts[1], parts[2]}; }

FACE3DX_INLINE void split_triples(const float* __restrict from, Floats* __restrict to) {
  float parts[3][kLanes];
  for (int lane = 0; lane < kLanes; ++lane) {
    for (int axis = 0; axis < 3; ++axis) parts[axis][lane] = from[3 * lane + axis];
  }
  for (int axis = 0; axis < 3; ++axis) to[axis] = load(parts[axis]);
}

struct SumL2 {
  static constexpr int kParts = 3, kBlockA = 2, kBlockB = 2;

  static FACE3DX_INLINE void pack(const float* from, Floats* to) { split_triples(from, to); }
  static FACE3DX_INLINE Floats add(const Floats* a, const Floats* b, Floats total) {
    const Vectors gap = as_vectors(a) - as_vectors(b);
    return total + sqrt(dot(gap, gap));
  }
  static double finish(float total, int) { return total; }
};

struct SumCosine {
  static constexpr int kParts = 3, kBlockA = 2, kBlockB = 3;

  static FACE3DX_INLINE void pack(const float* from, Floats* to) {
    split_triples(from, to);
    const Vectors unit = normalized(as_vectors(to));
    to[0] = unit.x, to[1] = unit.y, to[2] = unit.z;
  }
  static FACE3DX_INLINE Floats add(const Floats* a, const Floats* b, Floats total) {
    return total + abs(dot(as_vectors(a), as_vectors(b)));
  }
  static double finish(float total, int terms) { return max(0.0, terms - double{total}); }
};

// Rows are padded with zeros, which add nothing to any metric's sum.
template <class Metric>
void pack_rows(const float* rows, std::int64_t count, std::int64_t stride, int columns, int vectors,
               Floats* to) {
  constexpr int kGroup = Metric::kParts * kLanes;
  for (std::int64_t row = 0; row < count; ++row, rows += stride, to += vectors) {
    int column = 0;
    for (; column + kGroup <= columns; column += kGroup) {
      Metric::pack(rows + column, to + column / kLanes);
    }
    if (column < columns) {
      float rest[kGroup] = {};
      for (int i = 0; i < columns - column; ++i) rest[i] = rows[column + i];
      Metric::pack(rest, to + column / kLanes);
    }
  }
}

template <class Metric, int kA, int kB>
void add_block(const Floats* a, const Floats* b, int vectors, int terms, double* distances,
               std::int64_t stride) {
  Floats totals[kA][kB] = {};
  for (int at = 0; at < vectors; at += Metric::kParts) {
#pragma GCC unroll 8
    for (int j = 0; j < kB; ++j) {
#pragma GCC unroll 8
      for (int i = 0; i < kA; ++i) {
        totals[i][j] = Metric::add(a + i * vectors + at, b + j * vectors + at, totals[i][j]);
      }
    }
  }
#pragma GCC unroll 8
  for (int i = 0; i < kA; ++i) {
#pragma GCC unroll 8
    for (int j = 0; j < kB; ++j) {
      distances[i * stride + j] += Metric::finish(sum(totals[i][j]), terms);
    }
  }
}

// All of a's rows against kB of b's.
template <class Metric, int kB>
void add_columns(const RowTile& tile, const Floats* a, const Floats* b, int vectors, int terms,
                 double* distances) {
  const std::int64_t stride = tile.distances_stride;
  std::int64_t i = 0;
  for (; i + Metric::kBlockA <= tile.a_count; i += Metric::kBlockA) {
    add_block<Metric, Metric::kBlockA, kB>(a + i * vectors, b, vectors, terms,
                                           distances + i * stride, stride);
  }
  for (; i < tile.a_count; ++i) {
    add_block<Metric, 1, kB>(a + i * vectors, b, vectors, terms, distances + i * stride, stride);
  }
}

template <class Metric>
void row_distances(const RowTile& tile) {
  constexpr int kGroup = Metric::kParts * kLanes, kB = Metric::kBlockB;
  Floats* a = reinterpret_cast<Floats*>(tile.scratch);
  for (std::int64_t first = 0; first < tile.length; first += kRowChunk) {
    const int columns = static_cast<int>(min<std::int64_t>(kRowChunk, tile.length - first));
    const int vectors = (columns + kGroup - 1) / kGroup * Metric::kParts;
    const int terms = columns / Metric::kParts;
    Floats* b = a + tile.a_count * vectors;
    pack_rows<Metric>(tile.a + first, tile.a_count, tile.length, columns, vectors, a);
    for (std::int64_t j = 0; j < tile.b_count;) {
      const int rows = j + kB <= tile.b_count ? kB : 1;
      pack_rows<Metric>(tile.b + j * tile.length + first, rows, tile.length, columns, vectors, b);
      const auto add = rows == kB ? add_columns<Metric, kB> : add_columns<Metric, 1>;
      add(tile, a, b, vectors, terms, tile.distances + j);
      j += rows;
    }
  }
}

}  // namespace
}  // namespace face3dx::kernels
