// Distances between rows, a cache-sized chunk of columns and a register-sized block at a time.
#pragma once

#include "vectors.hpp"

namespace face3dx::kernels {
namespace {

// A metric reads kParts vectors of each row at a time, from kBlockA rows of a and kBlockB of b.
// pack() lays out one such group, measure() compares two, and add() sums the term that follows.
// Groups take turns as step 0 to kSteps - 1, and finish() turns the sum into a distance.

constexpr float kTiny = 2e-38f;  // keeps an inverse root finite

// A 1 that the compiler cannot see through. Multiplying by it moves an addition from the adders,
// which have more than their share of the work, to the multipliers.
FACE3DX_INLINE Floats opaque_one() {
  static const volatile float one = 1;
  return splat(one);
}

struct L1 {
  static constexpr int kParts = 1, kSteps = 1, kBlockA = 2, kBlockB = 4;
  const Floats one = opaque_one();

  static FACE3DX_INLINE void pack(const float* from, Floats* to) { to[0] = load(from); }
  static FACE3DX_INLINE Floats measure(const Floats* a, const Floats* b) { return a[0] - b[0]; }
  FACE3DX_INLINE Floats add(Floats gap, Floats total, int) const {
    return fma(abs(gap), one, total);
  }
  static double finish(float total, int) { return total; }
};

// |a - b| = 2 max(a, b) - a - b, which takes two instructions a term instead of three.
struct TwiceLarger : L1 {
  static FACE3DX_INLINE Floats measure(const Floats* a, const Floats* b) { return max(a[0], b[0]); }
  FACE3DX_INLINE Floats add(Floats larger, Floats total, int) const {
    return fma(larger, one, total);
  }
  static double finish(float total, int) { return 2.0 * total; }
};

struct SquaredL2 : L1 {
  static FACE3DX_INLINE Floats add(Floats gap, Floats total, int) { return fma(gap, gap, total); }
};

FACE3DX_INLINE Vectors as_vectors(const Floats* parts) { return {parts[0], parts[1], parts[2]}; }

// Lane i of three consecutive vectors holds an x, a y and a z of different points, since three
// does not divide the number of lanes. Pick each axis out, then put its points in order.
template <int kAxis>
FACE3DX_INLINE Floats axis_of(const float* triples) {
  const auto holds = [](int vector) { return (vector * kLanes + lane_numbers()) % 3 == kAxis; };
  const Floats mixed = holds(0)   ? load(triples)
                       : holds(1) ? load(triples + kLanes)
                                  : load(triples + 2 * kLanes);
  return permute(mixed, [](int point) { return (3 * point + kAxis) % kLanes; });
}

FACE3DX_INLINE void split_triples(const float* from, Floats* to) {
  to[0] = axis_of<0>(from), to[1] = axis_of<1>(from), to[2] = axis_of<2>(from);
}

struct SumL2 {
  static constexpr int kParts = 3, kSteps = 2, kBlockA = 1, kBlockB = 4;

  static FACE3DX_INLINE void pack(const float* from, Floats* to) { split_triples(from, to); }
  static FACE3DX_INLINE Floats measure(const Floats* a, const Floats* b) {
    const Vectors gap = as_vectors(a) - as_vectors(b);
    return settled(fma(gap.z, gap.z, fma(gap.y, gap.y, fma(gap.x, gap.x, splat(kTiny)))));
  }
  // Twice the distance. The divider is slow, so it shares the roots with a Newton step.
  static FACE3DX_INLINE Floats add(Floats squared, Floats total, int step) {
    if (step == 0) return fma(sqrt(squared), splat(2.0f), total);
    const Floats inverse = rough_inverse_sqrt(squared), root = squared * inverse;
    return fma(root, fma(-root, inverse, splat(3.0f)), total);
  }
  // Equal rows have summed only the roots of kTiny.
  static double finish(float total, int) { return total < 1e-15f ? 0 : 0.5 * total; }
};

struct SumCosine {
  static constexpr int kParts = 3, kSteps = 1, kBlockA = 2, kBlockB = 4;

  static FACE3DX_INLINE void pack(const float* from, Floats* to) {
    split_triples(from, to);
    const Vectors triple = as_vectors(to);
    const Floats squared = dot(triple, triple), rough = rough_inverse_sqrt(squared + kTiny);
    const Vectors unit = (rough * fma(-0.5f * squared * rough, rough, splat(1.5f))) * triple;
    to[0] = unit.x, to[1] = unit.y, to[2] = unit.z;
  }
  static FACE3DX_INLINE Floats measure(const Floats* a, const Floats* b) {
    return dot(as_vectors(a), as_vectors(b));
  }
  static FACE3DX_INLINE Floats add(Floats cosine, Floats total, int) { return total + abs(cosine); }
  static double finish(float total, int terms) { return max(0.0, terms - double{total}); }
};

// Interleaves a block of rows group by group, so that it is read as one stream. Rows are padded
// with zeros, which add nothing to any metric's sum.
template <class Metric>
void pack_block(const float* rows, int count, std::int64_t stride, int columns, int vectors,
                Floats* block) {
  constexpr int kGroup = Metric::kParts * kLanes;
  const int step = count * Metric::kParts;
  for (int row = 0; row < count; ++row, rows += stride) {
    Floats* to = block + row * Metric::kParts;
    int column = 0;
    for (; column + kGroup <= columns; column += kGroup, to += step)
      Metric::pack(rows + column, to);
    for (; column < vectors * kLanes; column += kGroup, to += step) {
      float rest[kGroup] = {};
      for (int i = 0; i < columns - column; ++i) rest[i] = rows[column + i];
      Metric::pack(rest, to);
    }
  }
}

template <int kRows>
void centre_block(Floats* block, int vectors, const Floats* centre, RowSums* sums) {
  Floats values[kRows] = {}, sizes[kRows] = {};
  for (int i = 0; i < vectors; ++i) {
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row, ++block) {
      *block -= centre[i];
      values[row] += *block, sizes[row] += abs(*block);
    }
  }
  for (int row = 0; row < kRows; ++row) {
    sums[row].values += sum(values[row]), sums[row].sizes += sum(sizes[row]);
  }
}

template <int kA, int kB, class Work>
FACE3DX_INLINE void each_pair(Work work) {
#pragma GCC unroll 8
  for (int j = 0; j < kB; ++j) {
#pragma GCC unroll 8
    for (int i = 0; i < kA; ++i) work(i, j);
  }
}

template <class Metric, int kA, int kB>
FACE3DX_INLINE void add_block(const Floats* a, const Floats* b, int vectors, int terms,
                              double* distances, std::int64_t stride) {
  const Metric metric;
  Floats totals[kA][kB] = {};
  for (const Floats* const end = a + kA * vectors; a < end;) {
#pragma GCC unroll 2
    for (int step = 0; step < Metric::kSteps;
         ++step, a += kA * Metric::kParts, b += kB * Metric::kParts) {
      Floats measures[kA][kB];
      const auto measure = [&](int i, int j) {
        measures[i][j] = metric.measure(a + i * Metric::kParts, b + j * Metric::kParts);
      };
      const auto add = [&](int i, int j) {
        totals[i][j] = settled(metric.add(measures[i][j], totals[i][j], step));
      };
      if constexpr (Metric::kSteps > 1) {  // roots take long, so they are all started together
        each_pair<kA, kB>(measure), each_pair<kA, kB>(add);
      } else {
        each_pair<kA, kB>([&](int i, int j) { measure(i, j), add(i, j); });
      }
    }
  }
  each_pair<kA, kB>(
      [&](int i, int j) { distances[i * stride + j] += Metric::finish(sum(totals[i][j]), terms); });
}

// Fetches the next rows of b from memory, a few lines at a time, while these are worked on.
struct Prefetcher {
  const float* rows;
  std::int64_t count, stride;
  int columns, pace, column = 0;

  FACE3DX_INLINE void step() {
    for (const int end = min(column + pace, columns); column < end; column += 16) {
      for (int row = 0; row < count; ++row) __builtin_prefetch(rows + row * stride + column, 0, 2);
    }
  }
};

// All of a's rows against kB of b's.
template <class Metric, int kB>
void add_columns(const RowTile& tile, const Floats* a, const Floats* b, int vectors, int terms,
                 double* distances, Prefetcher& ahead) {
  const std::int64_t stride = tile.distances_stride;
  std::int64_t i = 0;
  for (; i + Metric::kBlockA <= tile.a_count; i += Metric::kBlockA) {
    ahead.step();
    add_block<Metric, Metric::kBlockA, kB>(a + i * vectors, b, vectors, terms,
                                           distances + i * stride, stride);
  }
  for (; i < tile.a_count; ++i) {
    add_block<Metric, 1, kB>(a + i * vectors, b, vectors, terms, distances + i * stride, stride);
  }
}

template <class Metric>
void row_distances(const RowTile& tile) {
  constexpr int kRound = Metric::kSteps * Metric::kParts, kB = Metric::kBlockB;
  Floats* a = reinterpret_cast<Floats*>(tile.scratch);
  for (std::int64_t first = 0; first < tile.length; first += kRowChunk) {
    const int columns = static_cast<int>(min<std::int64_t>(kRowChunk, tile.length - first));
    const int vectors = (columns + kRound * kLanes - 1) / (kRound * kLanes) * kRound;
    const int terms = columns / Metric::kParts;
    Floats* b = a + tile.a_count * vectors;
    Floats* centre = b + kB * vectors;
    if (tile.centre) pack_block<Metric>(tile.centre + first, 1, 0, columns, vectors, centre);
    for (std::int64_t i = 0; i < tile.a_count;) {
      const int rows = i + Metric::kBlockA <= tile.a_count ? Metric::kBlockA : 1;
      pack_block<Metric>(tile.a + i * tile.length + first, rows, tile.length, columns, vectors,
                         a + i * vectors);
      const auto shift = rows == 1 ? centre_block<1> : centre_block<Metric::kBlockA>;
      if (tile.centre) shift(a + i * vectors, vectors, centre, tile.sums + i);
      i += rows;
    }
    for (std::int64_t j = 0; j < tile.b_count;) {
      const int rows = j + kB <= tile.b_count ? kB : 1;
      pack_block<Metric>(tile.b + j * tile.length + first, rows, tile.length, columns, vectors, b);
      const auto shift = rows == 1 ? centre_block<1> : centre_block<kB>;
      if (tile.centre) shift(b, vectors, centre, tile.sums + tile.a_count + j);
      const auto add = rows == kB ? add_columns<Metric, kB> : add_columns<Metric, 1>;
      const std::int64_t next = min(j + rows, tile.b_count - 1);
      Prefetcher ahead = {tile.b + next * tile.length + first,
                          min<std::int64_t>(kB, tile.b_count - next), tile.length, columns,
                          static_cast<int>(1 + columns * Metric::kBlockA / tile.a_count)};
      add(tile, a, b, vectors, terms, tile.distances + j, ahead);
      j += rows;
    }
  }
}

}  // namespace
}  // namespace face3dx::kernels
