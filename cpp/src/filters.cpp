#include "face3dx/filters.hpp"

#include <limits>
#include <numeric>

#include "packing.hpp"
#include "parallel.hpp"

namespace face3dx {
namespace {

using kernels::kPanel, kernels::kShifts;

constexpr double kDeviations = 5;

// For an axis of `size` cells, at whose middle its sum is 1.
class Bell {
 public:
  Bell(int size, double deviation, int reach) : taps_(2 * (size + kPanel) + 1) {
    float* const middle = &taps_[taps_.size() / 2];
    for (int i = 0; i <= std::min(reach, size); ++i) {
      middle[i] = middle[-i] =
          static_cast<float>(std::exp(-0.5 * (i / deviation) * (i / deviation)));
    }
    const double total = std::accumulate(middle - size / 2, middle - size / 2 + size, 0.0);
    for (float& tap : taps_) tap = static_cast<float>(tap / total);
  }

  const float* middle() const { return &taps_[taps_.size() / 2]; }

 private:
  std::vector<float> taps_;
};

}  // namespace

void blur(const float* images, std::int64_t count, int rows, int columns, double deviation,
          float* result) {
  const auto reach = static_cast<int>(
      std::min<double>(std::ceil(kDeviations * deviation) - 1, std::max(rows, columns)));
  const Bell down(rows, deviation, reach), across(columns, deviation, reach);
  Scratch scratch(std::size_t{1} * rows * (columns + kPanel));
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t first = i * rows * columns;
    kernels::active().filter({images + first, rows, columns, down.middle(), across.middle(), reach,
                              scratch.data(), result + first});
  }
}

Convolution::Convolution(const float* weights, std::span<const float> biases, int size, int inputs,
                         int stride, int padding)
    : size_(size),
      inputs_(inputs),
      outputs_(static_cast<int>(biases.size())),
      stride_(stride),
      padding_(padding) {
  static_assert(sizeof(Line) == kPanel * sizeof(float));
  const std::int64_t terms = std::int64_t{size} * size * inputs;
  panels_.reserve(tiles_of(outputs_, kPanel) * (1 + terms));
  for (int first = 0; first < outputs_; first += kPanel) {
    const auto append = [&](const float* row) {
      std::copy_n(row + first, std::min(kPanel, outputs_ - first), panels_.emplace_back().values);
    };
    append(biases.data());
    for (std::int64_t term = 0; term < terms; ++term) append(weights + term * outputs_);
  }
}

void Convolution::operator()(const float* image, int rows, int columns, bool rectify,
                             float* result) const {
  const std::int64_t line = std::int64_t{columns} * inputs_, margin = padding_ * inputs_;
  const std::int64_t width = line + 2 * margin;
  std::vector<float> padded((rows + 2 * padding_) * width);
  for (int row = 0; row < rows; ++row) {
    std::copy_n(image + row * line, line, &padded[(row + padding_) * width + margin]);
  }
  std::vector<std::int64_t> windows;
  for (int row = 0, down = length_of(rows), across = length_of(columns); row < down; ++row) {
    for (int column = 0; column < across; ++column) {
      windows.push_back(stride_ * (row * width + column * inputs_));
    }
  }
  const Line* panel = panels_.data();
  for (int first = 0; first < outputs_; first += kPanel, panel += 1 + size_ * size_ * inputs_) {
    kernels::active().convolve({padded.data(), width, windows.data(),
                                static_cast<int>(windows.size()), size_, size_ * inputs_,
                                panel[1].values, panel[0].values,
                                rectify ? 0 : -std::numeric_limits<float>::infinity(),
                                result + first, outputs_, std::min(kPanel, outputs_ - first)});
  }
}

void cross_correlate(const std::int16_t* image, std::span<const std::int16_t* const> others,
                     int rows, int columns, std::int32_t* products) {
  static_assert(kShifts == 2 * kCorrelationReach + 1);
  // A copy for each shift across, so that the vectors of every shift down are aligned.
  struct alignas(64) Line {
    std::int16_t values[32];
  };
  const std::int64_t length = std::int64_t{rows} * columns;
  const std::int64_t lines = tiles_of(length + kShifts * (columns + 1), 32);
  std::vector<Line> copies(kShifts * lines);
  const auto copy = [&](int across) {
    return reinterpret_cast<std::int16_t*>(copies.data() + across * lines);
  };
  for (int across = 0; across < kShifts; ++across) {
    std::copy_n(image, length, copy(across) + kCorrelationReach * (columns + 1) - across);
  }
  for (const std::int16_t* other : others) {
    for (int across = 0; across < kShifts; ++across) {
      std::int32_t sums[kShifts];
      kernels::active().shifted_products(copy(across), columns, other, length, sums);
      for (int down = 0; down < kShifts; ++down) products[down * kShifts + across] = sums[down];
    }
    products += kShifts * kShifts;
  }
}

}  // namespace face3dx
