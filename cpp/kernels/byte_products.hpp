// One query against many rows of bytes. Memory is the limit, and the compiler's vectors reach it.
#pragma once

#include <cstdint>

namespace face3dx::kernels {
namespace {

void byte_products(const std::int8_t* rows, std::int64_t count, int length,
                   const std::int16_t* query, int padded_length, float* products) {
  for (std::int64_t row = 0; row < count; ++row, rows += length) {
    // The query ends in zeros, so whole vectors may run on into the next rows.
    const int terms = (count - row) * length >= padded_length ? padded_length : length;
    std::int32_t total = 0;
    for (int i = 0; i < terms; ++i) total += std::int16_t{rows[i]} * query[i];
    products[row] = static_cast<float>(total);
  }
}

}  // namespace
}  // namespace face3dx::kernels
