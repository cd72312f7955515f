// Linear filters of images, which are 0 beyond their edges.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace face3dx {

// A Gaussian on each of `count` images. Its deviation is in cells, and it ends at five of them.
void blur(const float* images, std::int64_t count, int rows, int columns, double deviation,
          float* result);

// A layer of a convolutional network. Images are (rows, columns, channels).
class Convolution {
 public:
  // `weights` are (size, size, inputs, outputs), and are not flipped.
  Convolution(const float* weights, std::span<const float> biases, int size, int inputs, int stride,
              int padding);

  int inputs() const { return inputs_; }
  int outputs() const { return outputs_; }
  // Of the result along an axis; 0 or less if the image is too small.
  int length_of(int cells) const { return (cells + 2 * padding_ - size_ + stride_) / stride_; }

  // `rectify` makes negative results 0.
  void operator()(const float* image, int rows, int columns, bool rectify, float* result) const;

 private:
  struct alignas(64) Line {
    float values[16];
  };

  int size_, inputs_, outputs_, stride_, padding_;
  std::vector<Line> panels_;  // for each few outputs: their biases, then their weights
};

constexpr int kCorrelationReach = 3;  // cells each way

// The products of one image with each of the others, at every shift: (others, down, across). The
// rows run on into each other, so they should end in zeros. Each sum must fit 32 bits.
void cross_correlate(const std::int16_t* image, std::span<const std::int16_t* const> others,
                     int rows, int columns, std::int32_t* products);

}  // namespace face3dx
