#include "face3dx/bilinear.hpp"

#include <algorithm>

namespace face3dx {
namespace {

// In this order, NaN becomes 0.
double within(int cells, double place) { return std::min(std::max(0.0, place), cells - 1.0); }

struct Corners {
  Corners(const Pixels& at, std::size_t i) {
    const double x = within(at.columns, at.x[i]), y = within(at.rows, at.y[i]);
    const int left = std::min(static_cast<int>(x), at.columns - 2);
    const int top = std::min(static_cast<int>(y), at.rows - 2);
    const auto right = static_cast<float>(x - left), down = static_cast<float>(y - top);
    above = std::int64_t{top} * at.columns + left, beneath = above + at.columns;
    shares[0] = (1 - down) * (1 - right), shares[1] = (1 - down) * right;
    shares[2] = down * (1 - right), shares[3] = down * right;
  }

  float read(const float* image) const {
    return (shares[0] * image[above] + shares[2] * image[beneath]) +
           (shares[1] * image[above + 1] + shares[3] * image[beneath + 1]);
  }

  void add(float value, float* image) const {
    image[above] += shares[0] * value, image[above + 1] += shares[1] * value;
    image[beneath] += shares[2] * value, image[beneath + 1] += shares[3] * value;
  }

  std::int64_t above, beneath;
  float shares[4];
};

}  // namespace

void nearest_cells(const Pixels& at, std::int64_t* cells) {
  const auto nearest = [](int size, double place) {
    return static_cast<int>(within(size, place) + 0.5);
  };
  for (std::size_t i = 0; i < at.x.size(); ++i) {
    cells[i] = std::int64_t{nearest(at.rows, at.y[i])} * at.columns + nearest(at.columns, at.x[i]);
  }
}

void interpolate(const Pixels& at, const float* images, std::int64_t planes, float* values) {
  for (std::size_t i = 0; i < at.x.size(); ++i) {
    const Corners corners(at, i);
    for (std::int64_t plane = 0; plane < planes; ++plane) {
      values[plane * at.x.size() + i] = corners.read(images + plane * at.rows * at.columns);
    }
  }
}

void splat(const Pixels& at, const float* values, std::int64_t planes, float* images) {
  for (std::size_t i = 0; i < at.x.size(); ++i) {
    const Corners corners(at, i);
    for (std::int64_t plane = 0; plane < planes; ++plane) {
      corners.add(values[plane * at.x.size() + i], images + plane * at.rows * at.columns);
    }
    corners.add(1, images + planes * at.rows * at.columns);
  }
}

}  // namespace face3dx
