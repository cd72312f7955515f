// All distances between two sets of rows, for the metrics that are not a matrix product.
#pragma once

#include <cstdint>
#include <span>

namespace face3dx {

enum class RowMetric {
  kL1,
  kSquaredL2,  // for few rows or close ones, where a matrix product is slow or cancels
  kSumL2,      // rows hold x, y, z triples; the sum of the distances between them
  kSumCosine,  // likewise; the sum of 1 - |cos|, with a zero vector at right angles to all
};

struct Rows {
  const float* values;
  std::int64_t count;
};

// `length` is the number of floats in a row. Fills a.count x b.count distances.
void distance_matrix(Rows a, Rows b, std::int64_t length, RowMetric metric, double* distances,
                     int threads);

// The dot product of `query` with each of `count` rows, of at most 2^16 bytes.
void byte_products(const std::int8_t* rows, std::int64_t count, std::span<const std::int8_t> query,
                   float* products);

}  // namespace face3dx
