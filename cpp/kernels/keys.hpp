// Minima that remember where they were found.
#pragma once

#include "face3dx/packed.hpp"
#include "simd.hpp"

namespace face3dx::kernels {
namespace {

using packed::kLeafSize;

// A key is a squared distance with a point's place within its leaf in the lowest bits. Keys
// compare as integers, so one minimum carries both.
constexpr std::int32_t kPlaceBits = kLeafSize - 1, kNoKey = INT32_MAX;

// For each size of leaf: a point's place, or kNoKey past the leaf's end.
constexpr struct Tags {
  alignas(64) std::int32_t of[kLeafSize + 1][kLeafSize] = {};

  constexpr Tags() {
    for (int size = 0; size <= kLeafSize; ++size) {
      for (int place = 0; place < kLeafSize; ++place)
        of[size][place] = place < size ? place : kNoKey;
    }
  }
} kTags;

struct TwoLeast {
  Ints first, second;

  FACE3DX_INLINE void add(Ints keys) {
    second = min(second, max(first, keys)), first = min(first, keys);
  }
};

FACE3DX_INLINE Ints least_of(Ints a, Ints b) { return min(a, b); }
FACE3DX_INLINE TwoLeast least_of(const TwoLeast& a, const TwoLeast& b) {
  return {min(a.first, b.first), min(max(a.first, b.first), min(a.second, b.second))};
}

template <int kUnit, int kSpan, int kOdd>
FACE3DX_INLINE TwoLeast alternate(const TwoLeast& a, const TwoLeast& b) {
  return {alternate<kUnit, kSpan, kOdd>(a.first, b.first),
          alternate<kUnit, kSpan, kOdd>(a.second, b.second)};
}

// Lane i gets the least of all the lanes of read(i).
template <class Read>
FACE3DX_INLINE auto least_of_each(Read read) {
  return reduce_each(read, [](const auto& a, const auto& b) { return least_of(a, b); });
}

}  // namespace
}  // namespace face3dx::kernels
