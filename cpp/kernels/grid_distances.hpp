// Distance transforms. Along every axis but the last, each lane is a line.
#pragma once

#include "simd.hpp"
#include "table.hpp"

namespace face3dx::kernels {
namespace {

// Each lane gets the least of itself and all the lanes before it (kWay = -1) or after it (+1).
template <int kWay, int kApart = 1>
FACE3DX_INLINE Floats running_least(Floats a) {
  if constexpr (kApart == kLanes) {
    return a;
  } else {
    const auto source = [](int lane) { return min(max(lane + kWay * kApart, 0), kLanes - 1); };
    return running_least<kWay, 2 * kApart>(min(a, permute(a, source)));
  }
}

// Distances along the last axis alone: to the last occupied cell so far, then to the next one.
void scan_lines(const std::uint8_t* occupied, std::int64_t lines, std::int64_t length,
                float* distances) {
  const Floats lanes = __builtin_convertvector(lane_numbers(), Floats);
  const std::int64_t whole = length / kLanes * kLanes;
  for (std::int64_t line = 0; line < lines; ++line, occupied += length, distances += length) {
    std::uint8_t any = 0;
    for (std::int64_t i = 0; i < length; ++i) any |= occupied[i];
    for (std::int64_t i = 0; i < length; ++i) distances[i] = occupied[i] ? 0 : kInfinity;
    if (!any) continue;

    Floats before = splat(kInfinity);
    for (std::int64_t i = 0; i < whole; i += kLanes) {
      const Floats own = running_least<-1>(load(distances + i) - lanes);
      store(distances + i, min(before, own) + lanes);
      before = min(before, permute(own, [](int) { return kLanes - 1; })) + kLanes;
    }
    float away = before[0] - 1;
    for (std::int64_t i = whole; i < length; ++i) distances[i] = away = min(distances[i], away + 1);
    for (std::int64_t i = length; i-- > whole;) distances[i] = away = min(distances[i], away + 1);
    Floats after = splat(away + kLanes);
    for (std::int64_t i = whole - kLanes; i >= 0; i -= kLanes) {
      const Floats own = running_least<+1>(load(distances + i) + lanes);
      store(distances + i, min(after, own) - lanes);
      after = min(after, splat(own[0])) + kLanes;
    }
  }
}

FACE3DX_INLINE void relax(float* __restrict cells, const float* __restrict neighbours,
                          std::int64_t count) {
  for (std::int64_t i = 0; i < count; ++i) cells[i] = min(cells[i], neighbours[i] + 1);
}

// Each slice is finished while it is in the cache, by the same sweeps over its own slices.
void sweep_manhattan(const Sweep& sweep) {
  const std::int64_t size = sweep.sizes[0], step = sweep.way * size;
  for (std::int64_t i = sweep.first; i < sweep.end; ++i) {
    float* const slice = sweep.distances + i * step;
    if (sweep.occupied && sweep.axes == 1) {
      scan_lines(sweep.occupied + i * step, 1, size, slice);
    } else if (sweep.occupied) {
      const std::int64_t* const sizes = sweep.sizes + 1;
      const std::int64_t count = size / sizes[0];
      sweep_manhattan({sweep.occupied + i * step, slice, sizes, sweep.axes - 1, 1, 0, count});
      sweep_manhattan({nullptr, slice + size - sizes[0], sizes, sweep.axes - 1, -1, 0, count});
    }
    if (i > 0) relax(slice, slice - step, size);
  }
}

// to[i] = min over j of from[j] + (i - j)^2, for i in [first, end) and j in [low, high].
// The best j never falls as i rises, so the middle cell's answer splits the rest in two.
void lower_envelope(const Floats* from, Floats* to, int first, int end, int low, int high) {
  constexpr int kBlock = 4;
  while (first < end) {
    const int start = first + (end - first) / (2 * kBlock) * kBlock;
    Floats best[kBlock], at_first = splat(kInfinity), at_last = splat(-kInfinity);
    for (Floats& value : best) value = splat(kInfinity);
    Floats place = splat(static_cast<float>(low)), apart = place - static_cast<float>(start);
    for (int j = low; j <= high; ++j, place += 1, apart += 1) {
#pragma GCC unroll 4
      for (int i = 0; i < kBlock; ++i) {
        const Floats step = apart - static_cast<float>(i), value = fma(step, step, from[j]);
        if (i == 0) at_first = value < best[i] ? place : at_first;
        if (i == kBlock - 1) at_last = value < best[i] ? place : at_last;
        best[i] = min(best[i], value);
      }
    }
    for (int i = 0; i < min(kBlock, end - start); ++i) to[start + i] = best[i];
    // Lanes with nothing occupied have no say.
    const auto bounded = [&](float j) {
      return static_cast<int>(min(max(j, 1.f * low), 1.f * high));
    };
    if (first < start) {
      const float last = highest(at_first < kInfinity ? at_first : Floats{});
      lower_envelope(from, to, first, start, low, bounded(last));
    }
    first = start + kBlock;
    if (first < end) low = bounded(lowest(at_last >= 0 ? at_last : splat(kInfinity)));
  }
}

void spread_euclidean(const GridTile& tile) {
  const auto length = static_cast<int>(tile.length);
  Floats* from = reinterpret_cast<Floats*>(tile.scratch);
  Floats* to = from + length;
  for (std::int64_t first = 0; first < tile.width; first += kLanes) {
    const auto lanes = static_cast<int>(min<std::int64_t>(kLanes, tile.width - first));
    for (int i = 0; i < length; ++i) {
      const float* cells = tile.cells + i * tile.stride + first;
      Floats distance = splat(kInfinity);
      if (lanes == kLanes) {
        distance = load(cells);
      } else {
        for (int lane = 0; lane < lanes; ++lane) distance[lane] = cells[lane];
      }
      from[i] = distance * distance;
    }
    lower_envelope(from, to, 0, length, 0, length - 1);
    for (int i = 0; i < length; ++i) {
      float* cells = tile.cells + i * tile.stride + first;
      const Floats distance = sqrt(to[i]);
      if (lanes == kLanes) {
        store(cells, distance);
      } else {
        for (int lane = 0; lane < lanes; ++lane) cells[lane] = distance[lane];
      }
    }
  }
}

}  // namespace
}  // namespace face3dx::kernels
