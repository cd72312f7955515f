// Images: sampling and filtering them.
#pragma once

#include "arrays.hpp"
#include "face3dx/bilinear.hpp"
#include "face3dx/filters.hpp"

namespace face3dx::bindings {

inline Pixels pixels_of(const Doubles& x, const Doubles& y, int height, int width) {
  require(x.size() == y.size() && height > 1 && width > 1);
  return {rows<double>(x), rows<double>(y), height, width};
}

inline void bind_images(py::module_& module) {
  module.def("nearest_cells", [](const Doubles& x, const Doubles& y, int height, int width) {
    Indices cells(x.size());
    without_gil([&] { nearest_cells(pixels_of(x, y, height, width), cells.mutable_data()); });
    return cells;
  });

  module.def("interpolate", [](const Floats& images, const Doubles& x, const Doubles& y) {
    require(images.ndim() == 3);
    const Pixels at = pixels_of(x, y, length(images, 1), length(images, 2));
    Floats values({images.shape(0), x.size()});
    without_gil([&] { interpolate(at, images.data(), images.shape(0), values.mutable_data()); });
    return values;
  });

  module.def(
      "splat", [](const Floats& values, const Doubles& x, const Doubles& y, int height, int width) {
        require(values.ndim() == 2 && values.shape(1) == x.size());
        const Pixels at = pixels_of(x, y, height, width);
        Floats images({length(values, 0) + 1, height, width});
        std::fill_n(images.mutable_data(), images.size(), 0.0f);
        without_gil([&] { splat(at, values.data(), values.shape(0), images.mutable_data()); });
        return images;
      });

  module.def("blur", [](const Floats& images, double deviation) {
    require(images.ndim() == 3 && deviation > 0);
    Floats result({images.shape(0), images.shape(1), images.shape(2)});
    without_gil([&] {
      blur(images.data(), images.shape(0), length(images, 1), length(images, 2), deviation,
           result.mutable_data());
    });
    return result;
  });

  using Shorts = Array<std::int16_t>;
  module.def("cross_correlate", [](const Shorts& images, const std::vector<Shorts>& others,
                                   const std::vector<std::pair<int, int>>& planes) {
    require(images.ndim() == 3);
    for (const Shorts& other : others) {
      require(std::equal(images.shape(), images.shape() + 3, other.shape(),
                         other.shape() + other.ndim()));
    }
    constexpr py::ssize_t kShifts = 2 * kCorrelationReach + 1;
    Array<std::int32_t> products({std::ssize(planes), std::ssize(others), kShifts, kShifts});
    without_gil([&, out = products.mutable_data()]() mutable {
      for (const auto& [ours, theirs] : planes) {
        require(ours >= 0 && theirs >= 0);  // data() checks the other end
        std::vector<const std::int16_t*> starts;
        for (const Shorts& other : others) starts.push_back(other.data(theirs));
        cross_correlate(images.data(ours), starts, length(images, 1), length(images, 2), out);
        out += others.size() * kShifts * kShifts;
      }
    });
    return products;
  });

  py::class_<Convolution>(module, "Convolution")
      .def(py::init([](const Floats& weights, const Floats& biases, int stride, int padding) {
        require(weights.ndim() == 4 && weights.size() > 0 && weights.shape(0) == weights.shape(1));
        require(weights.shape(3) == biases.size() && stride > 0 && padding >= 0);
        return Convolution(weights.data(), rows<float>(biases), length(weights, 0),
                           length(weights, 2), stride, padding);
      }))
      .def("__call__", [](const Convolution& layer, const Floats& image, bool rectify) {
        require(image.ndim() == 3 && image.shape(2) == layer.inputs());
        const int height = length(image, 0), width = length(image, 1);
        require(image.size() > 0 && layer.length_of(std::min(height, width)) > 0);
        Floats result({layer.length_of(height), layer.length_of(width), layer.outputs()});
        without_gil([&] { layer(image.data(), height, width, rectify, result.mutable_data()); });
        return result;
      });
}

}  // namespace face3dx::bindings
