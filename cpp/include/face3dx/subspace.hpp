// What a few modes leave unexplained of rows that have gaps and outliers.
#pragma once

#include <span>
#include <vector>

namespace face3dx {

class Subspace {
 public:
  // `modes` are (rank, length) and orthogonal, and each is as long as the deviation along it.
  Subspace(const float* modes, int rank, int length);

  int length() const { return length_; }

  // Of a row for each of the ridges, by IRLS with Geman-McClure weights: one step for each scale.
  // A value of 0 is a gap, and so is its residual.
  void residuals(const float* rows, std::span<const float> ridges, std::span<const float> scales,
                 float* result) const;

 private:
  int length_, padded_length_, padded_rank_;
  std::vector<float> modes_, transposed_;  // in the kernel's panels
  std::vector<float> variances_;
};

}  // namespace face3dx
