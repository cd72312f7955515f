// One machine vector of floats, on the GCC and Clang vector extensions.
#pragma once

#include <cstdint>
#include <utility>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#define FACE3DX_INLINE inline __attribute__((always_inline))

namespace face3dx::kernels {
namespace {

#if defined(__AVX512F__) || defined(FACE3DX_SIXTEEN_LANES)
constexpr int kLanes = 16;
#elif defined(__AVX2__)
constexpr int kLanes = 8;
#else
constexpr int kLanes = 4;
#endif

using Floats = float __attribute__((vector_size(4 * kLanes)));
using Ints = std::int32_t __attribute__((vector_size(4 * kLanes)));

constexpr float kInfinity = __builtin_inff();

FACE3DX_INLINE Floats splat(float value) { return value - Floats{}; }
FACE3DX_INLINE Ints splat(std::int32_t value) { return value - Ints{}; }

template <class T>
FACE3DX_INLINE constexpr T min(T a, T b) {
  return a < b ? a : b;
}

template <class T>
FACE3DX_INLINE constexpr T max(T a, T b) {
  return a > b ? a : b;
}

// fma(a, b, c) is a * b + c. Bit i of below(a, b) is a[i] < b[i]. rough_inverse_sqrt() is good to
// 11 bits.
#if defined(__AVX512F__)
FACE3DX_INLINE Floats fma(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
FACE3DX_INLINE Floats sqrt(Floats a) { return _mm512_maskz_sqrt_ps(0xffff, a); }
FACE3DX_INLINE Floats rough_inverse_sqrt(Floats a) { return _mm512_maskz_rsqrt14_ps(0xffff, a); }
FACE3DX_INLINE unsigned below(Floats a, Floats b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
#elif defined(FACE3DX_SIXTEEN_LANES)
// Two AVX2 registers stand in for one of AVX-512.
struct Halves {
  __m256 low, high;
};

template <class Operation, class... Vectors>
FACE3DX_INLINE Floats on_halves(Operation operation, Vectors... vectors) {
  const Halves result = {operation(__builtin_bit_cast(Halves, vectors).low...),
                         operation(__builtin_bit_cast(Halves, vectors).high...)};
  return __builtin_bit_cast(Floats, result);
}

FACE3DX_INLINE Floats fma(Floats a, Floats b, Floats c) {
  return on_halves([](__m256 x, __m256 y, __m256 z) { return _mm256_fmadd_ps(x, y, z); }, a, b, c);
}
FACE3DX_INLINE Floats sqrt(Floats a) {
  return on_halves([](__m256 x) { return _mm256_sqrt_ps(x); }, a);
}
FACE3DX_INLINE Floats rough_inverse_sqrt(Floats a) {
  return on_halves([](__m256 x) { return _mm256_rsqrt_ps(x); }, a);
}
FACE3DX_INLINE unsigned below(Floats a, Floats b) {
  const auto [low, high] = __builtin_bit_cast(Halves, a < b);
  return _mm256_movemask_ps(low) | _mm256_movemask_ps(high) << 8;
}
#elif defined(__AVX2__)
FACE3DX_INLINE Floats fma(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }
FACE3DX_INLINE Floats sqrt(Floats a) { return _mm256_sqrt_ps(a); }
FACE3DX_INLINE Floats rough_inverse_sqrt(Floats a) { return _mm256_rsqrt_ps(a); }
FACE3DX_INLINE unsigned below(Floats a, Floats b) { return _mm256_movemask_ps(Floats(a < b)); }
#elif defined(__x86_64__)
FACE3DX_INLINE Floats fma(Floats a, Floats b, Floats c) { return a * b + c; }
FACE3DX_INLINE Floats sqrt(Floats a) { return _mm_sqrt_ps(a); }
FACE3DX_INLINE Floats rough_inverse_sqrt(Floats a) { return _mm_rsqrt_ps(a); }
FACE3DX_INLINE unsigned below(Floats a, Floats b) { return _mm_movemask_ps(Floats(a < b)); }
#elif defined(__aarch64__)
FACE3DX_INLINE Floats fma(Floats a, Floats b, Floats c) { return vfmaq_f32(c, a, b); }
FACE3DX_INLINE Floats sqrt(Floats a) { return vsqrtq_f32(a); }
FACE3DX_INLINE Floats rough_inverse_sqrt(Floats a) {
  const Floats guess = vrsqrteq_f32(a);
  return guess * vrsqrtsq_f32(a * guess, guess);
}
FACE3DX_INLINE unsigned below(Floats a, Floats b) {
  return vaddvq_u32(uint32x4_t((a < b) & Ints{1, 2, 4, 8}));
}
#else
#error "face3dx builds for x86-64 and 64-bit Arm"
#endif

// Makes the compiler finish a value here, instead of putting its work off and spilling registers.
FACE3DX_INLINE Floats settled(Floats a) {
#if defined(__x86_64__) && !defined(FACE3DX_SIXTEEN_LANES)
  asm volatile("" : "+v"(a));
#endif
  return a;
}

FACE3DX_INLINE Floats abs(Floats a) { return Floats(Ints(a) & 0x7fffffff); }

FACE3DX_INLINE Floats load(const float* from) {
  Floats value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

FACE3DX_INLINE Ints load(const std::int32_t* from) {
  Ints value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

FACE3DX_INLINE void store(float* to, Floats value) { __builtin_memcpy(to, &value, sizeof value); }
FACE3DX_INLINE void store(std::int32_t* to, Ints value) {
  __builtin_memcpy(to, &value, sizeof value);
}

// Only the first `count` lanes, which may be none, or more than all. The others load as 0.
FACE3DX_INLINE Floats load(const float* from, int count) {
  if (__builtin_expect(count >= kLanes, true)) return load(from);
  Floats value = {};
#pragma GCC unroll 16
  for (int lane = 0; lane < kLanes; ++lane) value[lane] = lane < count ? from[lane] : 0;
  return value;
}

FACE3DX_INLINE void store(float* to, Floats value, int count) {
  if (__builtin_expect(count >= kLanes, true)) return store(to, value);
  float lanes[kLanes];
  store(lanes, value);
#pragma GCC unroll 16
  for (int lane = 0; lane < kLanes; ++lane) {
    if (lane < count) to[lane] = lanes[lane];
  }
}

// For each value of so many bits, which are set.
template <int kBits>
struct SetBits {
  alignas(64) std::int32_t places[1 << kBits][kBits] = {};
  std::int32_t counts[1 << kBits] = {};

  constexpr SetBits() {
    for (int bits = 0; bits < 1 << kBits; ++bits) {
      for (int bit = 0; bit < kBits; ++bit) {
        if (bits >> bit & 1) places[bits][counts[bits]++] = bit;
      }
    }
  }
};
template <int kBits>
constexpr SetBits<kBits> kSetBits;

// Stores the lanes whose bits are set, side by side, and counts them. It may fill a whole vector.
FACE3DX_INLINE int store_chosen(float* to, Floats value, unsigned bits) {
#if defined(__AVX512F__)
  store(to, Floats(_mm512_maskz_compress_ps(bits, value)));
  return __builtin_popcount(bits);
#elif defined(__AVX2__) && !defined(FACE3DX_SIXTEEN_LANES)
  store(to, Floats(_mm256_permutevar8x32_ps(value, __m256i(load(kSetBits<8>.places[bits])))));
  return __builtin_popcount(bits);
#else
  int count = 0;
#pragma GCC unroll 16
  for (int lane = 0; lane < kLanes; ++lane) to[count] = value[lane], count += bits >> lane & 1;
  return count;
#endif
}

// The four floats at each of from(0), from(1), ..., end to end.
template <class From>
FACE3DX_INLINE Floats load_fours(From from) {
#if defined(__AVX512F__)
  Floats value = _mm512_maskz_broadcast_f32x4(0xffff, _mm_loadu_ps(from(0)));
#pragma GCC unroll 3
  for (int i = 1; i < 4; ++i)
    value = _mm512_mask_broadcast_f32x4(value, 15 << 4 * i, _mm_loadu_ps(from(i)));
  return value;
#elif defined(FACE3DX_SIXTEEN_LANES)
  const Halves value = {_mm256_loadu2_m128(from(1), from(0)), _mm256_loadu2_m128(from(3), from(2))};
  return __builtin_bit_cast(Floats, value);
#elif defined(__AVX2__)
  return _mm256_loadu2_m128(from(1), from(0));
#else
  return load(from(0));
#endif
}

FACE3DX_INLINE Ints lane_numbers() {
  Ints numbers = {};
  for (int lane = 0; lane < kLanes; ++lane) numbers[lane] = lane;
  return numbers;
}

template <class Source, int... kLane>
FACE3DX_INLINE Floats shuffle(Floats a, Floats b, std::integer_sequence<int, kLane...>) {
#if defined(__clang__)
  return __builtin_shufflevector(a, b, Source{}(kLane)...);
#else
  return __builtin_shuffle(a, b, Ints{Source{}(kLane)...});
#endif
}

// Lane i gets lane source(i) of a and b laid end to end, which must be known when compiling.
template <class Source>
FACE3DX_INLINE Floats shuffle(Floats a, Floats b, Source) {
  return shuffle<Source>(a, b, std::make_integer_sequence<int, kLanes>{});
}

template <class Source>
FACE3DX_INLINE Floats permute(Floats a, Source source) {
  return shuffle(a, a, source);
}

// Combines all lanes pairwise: halves, then quarters, and so on.
template <int kApart = kLanes / 2, class Combine>
FACE3DX_INLINE float reduce(Floats a, Combine combine) {
  if constexpr (kApart == 0) {
    return a[0];
  } else {
    const Floats partner = permute(a, [](int lane) { return lane ^ kApart; });
    return reduce<kApart / 2>(combine(a, partner), combine);
  }
}

// Every second unit of a, then of b, within each span of lanes.
template <int kUnit, int kSpan, int kOdd, class Lanes>
FACE3DX_INLINE Lanes alternate(Lanes a, Lanes b) {
  return Lanes(shuffle(Floats(a), Floats(b), [](int lane) {
    const int from = (lane % kSpan / kUnit * 2 + kOdd) * kUnit + lane % kUnit;
    return lane / kSpan * kSpan + from % kSpan + from / kSpan * kLanes;
  }));
}

// Lane i gets all the lanes of read(i), combined. Shuffles are cheapest within four lanes.
template <int kCount = kLanes, class Read, class Combine>
FACE3DX_INLINE auto reduce_each(Read read, Combine combine, int first = 0) {
  if constexpr (kCount == 1) {
    return read(first);
  } else {
    constexpr int kUnit = kCount > 4 ? 4 : 1, kSpan = kCount > 4 ? kLanes : 4;
    const auto a = reduce_each<kCount / 2>(read, combine, first);
    const auto b = reduce_each<kCount / 2>(read, combine, first + kCount / 2);
    return combine(alternate<kUnit, kSpan, 0>(a, b), alternate<kUnit, kSpan, 1>(a, b));
  }
}

FACE3DX_INLINE float sum(Floats a) {
  return reduce(a, [](Floats left, Floats right) { return left + right; });
}

FACE3DX_INLINE float lowest(Floats a) {
  return reduce(a, [](Floats left, Floats right) { return min(left, right); });
}

FACE3DX_INLINE float highest(Floats a) {
  return reduce(a, [](Floats left, Floats right) { return max(left, right); });
}

}  // namespace
}  // namespace face3dx::kernels
