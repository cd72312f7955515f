#include "face3dx/subspace.hpp"

#include "packing.hpp"
#include "parallel.hpp"

namespace face3dx {
namespace {

using kernels::kPanel;

constexpr int kTile = 12;  // rows, which stay in the cache through all the steps

int padded(int count) { return static_cast<int>(tiles_of(count, kPanel)) * kPanel; }

std::size_t in_panels(int row, int column, int rows) {
  return (std::size_t{1} * (column / kPanel) * rows + row) * kPanel + column % kPanel;
}

}  // namespace

Subspace::Subspace(const float* modes, int rank, int length)
    : length_(length),
      padded_length_(padded(length)),
      padded_rank_(padded(rank)),
      modes_(std::size_t{1} * padded_rank_ * padded_length_),
      transposed_(modes_.size()),
      variances_(padded_rank_) {
  for (int mode = 0; mode < rank; ++mode) {
    for (int i = 0; i < length; ++i, ++modes) {
      modes_[in_panels(mode, i, padded_rank_)] = transposed_[in_panels(i, mode, padded_length_)] =
          *modes;
      variances_[mode] += *modes * *modes;
    }
  }
}

void Subspace::residuals(const float* rows, std::span<const float> ridges,
                         std::span<const float> scales, float* result) const {
  std::vector<float> values(kTile * padded_length_), fits(values.size());
  std::vector<float> shrinkage(kTile * padded_rank_), coefficients(shrinkage.size());
  for (std::size_t first = 0; first < ridges.size(); first += kTile) {
    const auto count = static_cast<int>(std::min<std::size_t>(kTile, ridges.size() - first));
    for (int row = 0; row < count; ++row) {
      std::copy_n(rows + (first + row) * length_, length_, values.data() + row * padded_length_);
      for (int mode = 0; mode < padded_rank_; ++mode) {
        shrinkage[row * padded_rank_ + mode] = 1 / (variances_[mode] + ridges[first + row]);
      }
    }
    std::fill(fits.begin(), fits.end(), 0.0f);
    for (const float scale : scales) {
      kernels::active().subspace_step({values.data(), fits.data(), count, padded_length_,
                                       padded_rank_, modes_.data(), transposed_.data(),
                                       shrinkage.data(), coefficients.data(), scale});
    }
    for (int row = 0; row < count; ++row) {
      const float *value = values.data() + row * padded_length_,
                  *fit = fits.data() + row * padded_length_;
      for (int i = 0; i < length_; ++i) *result++ = (value[i] - fit[i]) * (value[i] != 0);
    }
  }
}

}  // namespace face3dx
