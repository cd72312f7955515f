// Thin bindings. face3dx.geometry checks values and words the errors; here, only what keeps
// memory safe is checked again.
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "face3dx/bilinear.hpp"
#include "face3dx/curvature.hpp"
#include "face3dx/distance_matrix.hpp"
#include "face3dx/distance_transform.hpp"
#include "face3dx/filters.hpp"
#include "face3dx/icp.hpp"
#include "face3dx/number_rows.hpp"
#include "face3dx/projective_icp.hpp"
#include "face3dx/rasterize.hpp"
#include "face3dx/runtime.hpp"
#include "face3dx/shape_finder.hpp"
#include "face3dx/subspace.hpp"
#include "face3dx/voxel_grid.hpp"

namespace py = pybind11;
using namespace face3dx;

namespace {

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;
using Doubles = Array<double>;
using Floats = Array<float>;
using Indices = Array<std::int64_t>;

void require(bool condition) {
  if (!condition) throw py::value_error("unchecked input reached the core");
}

// An array's rows as records, such as Vec3 for three doubles. It runs without the GIL, so it must
// not ask for nbytes(), which borrows the array's dtype.
template <class Record, class T>
std::span<const Record> rows(const Array<T>& array) {
  require(array.size() * sizeof(T) == array.shape(0) * sizeof(Record));
  return {reinterpret_cast<const Record*>(array.data()), static_cast<std::size_t>(array.shape(0))};
}

template <class Record>
Doubles table_of(std::size_t count) {
  return Doubles({count, sizeof(Record) / sizeof(double)});
}

template <class Record>
Doubles table_of(const std::vector<Record>& records) {
  Doubles table = table_of<Record>(records.size());
  std::copy(records.begin(), records.end(), reinterpret_cast<Record*>(table.mutable_data()));
  return table;
}

int length(const py::array& array, int axis) {
  require(array.shape(axis) < INT32_MAX / 4);
  return static_cast<int>(array.shape(axis));
}

Points some_points(const Doubles& array) {
  require(array.size() > 0 && array.shape(0) < INT32_MAX);
  return rows<Vec3>(array);
}

const Indices& below(py::ssize_t limit, const Indices& indices) {
  require(std::all_of(indices.data(), indices.data() + indices.size(),
                      [&](std::int64_t index) { return 0 <= index && index < limit; }));
  return indices;
}

// Poses cross as twelve numbers: the rotation by rows, then the shift.
Pose pose_of(const Doubles& numbers) {
  require(numbers.size() == 12);
  return *reinterpret_cast<const Pose*>(numbers.data());
}

template <class Work>
auto without_gil(Work work) {
  const py::gil_scoped_release release;
  return work();
}

void bind_neighbours(py::module_& module) {
  py::class_<KdTree>(module, "KdTree")
      .def(
          py::init([](const Doubles& points, int threads) {
            return without_gil([&, sites = some_points(points)] { return KdTree(sites, threads); });
          }),
          py::arg("points").noconvert(), py::arg("threads") = 1, py::keep_alive<1, 2>())
      .def("query", [](const KdTree& tree, const Doubles& queries, int k, int threads) {
        require(k > 0);
        const Points points = rows<Vec3>(queries);
        Doubles distances({queries.shape(0), py::ssize_t{k}});
        Indices indices({queries.shape(0), py::ssize_t{k}});
        without_gil([&] {
          tree.query(points, k, distances.mutable_data(), indices.mutable_data(), threads);
        });
        return py::make_tuple(distances, indices);
      });

  module.def("icp", [](const Doubles& source, const KdTree& target, const Doubles& normals,
                       const Doubles& initial, int max_iterations, double tolerance,
                       double max_distance, double robust_scale, int threads) {
    require(normals.size() == 0 || normals.shape(0) == target.size());
    const IcpResult result = without_gil([&] {
      return icp(some_points(source), target, rows<Vec3>(normals), pose_of(initial),
                 {max_iterations, tolerance, max_distance, robust_scale, threads});
    });
    return py::make_tuple(table_of(std::vector{result.target_from_source}), result.rmse,
                          result.inlier_fraction, result.iterations, result.converged);
  });

  module.def("apply_pose", [](const Doubles& pose, const Doubles& points) {
    Doubles moved = table_of<Vec3>(points.shape(0));
    without_gil([&] {
      const auto given = rows<Vec3>(points);
      std::transform(given.begin(), given.end(), reinterpret_cast<Vec3*>(moved.mutable_data()),
                     pose_of(pose));
    });
    return moved;
  });

  module.def("in_unit_ball", [](const Doubles& pose, const Doubles& points) {
    Array<bool> inside(points.shape(0));
    without_gil([&, motion = pose_of(pose)] {
      const auto given = rows<Vec3>(points);
      std::transform(given.begin(), given.end(), inside.mutable_data(),
                     [motion](Vec3 point) { return squared_norm(motion(point)) < 1; });
    });
    return inside;
  });

  module.def("voxel_means", [](const Doubles& points, const Doubles& values, double cell) {
    require(values.size() == 0 || points.size() == values.size());
    const VoxelMeans means =
        without_gil([&] { return voxel_means(rows<Vec3>(points), rows<Vec3>(values), cell); });
    return py::make_tuple(table_of(means.points), table_of(means.values));
  });
}

void bind_surfaces(py::module_& module) {
  module.def("curvature",
             [](const Doubles& points, const Indices& triangles, double radius, int threads) {
               Doubles patches = table_of<Patch>(points.shape(0));
               without_gil([&] {
                 curvature(some_points(points), rows<Triangle>(below(points.shape(0), triangles)),
                           radius, reinterpret_cast<Patch*>(patches.mutable_data()), threads);
               });
               return patches;
             });

  module.def("plane_normals", [](const KdTree& tree, double radius, int threads) {
    return table_of(without_gil([&] { return plane_normals(tree, radius, threads); }));
  });

  module.def("fit_patches", [](const KdTree& tree, const Doubles& centres, const Doubles& sides,
                               double radius, int threads) {
    require(sides.size() == 0 || sides.size() == centres.size());
    Doubles patches = table_of<Patch>(centres.shape(0));
    without_gil([&] {
      const std::vector<double> radii(centres.shape(0), radius);
      fit_patches(tree, {rows<Vec3>(centres), radii, rows<Vec3>(sides)},
                  reinterpret_cast<Patch*>(patches.mutable_data()), threads);
    });
    return patches;
  });

  module.def("rasterize", [](const Doubles& vertices, const Indices& triangles,
                             const Doubles& values, py::array_t<float, py::array::c_style> image) {
    require(values.size() == vertices.shape(0) && image.ndim() == 2);
    without_gil([&] {
      rasterize(rows<Vec3>(vertices), rows<Triangle>(below(vertices.shape(0), triangles)),
                values.data(), image.shape(0), image.shape(1), image.mutable_data());
    });
  });

  module.def("projective_icp",
             [](const std::vector<std::pair<Floats, Floats>>& pairs, std::array<float, 3> centre,
                float scale, const std::vector<double>& scales) {
               const py::ssize_t count = pairs.empty() ? 0 : pairs[0].first.shape(1);
               Floats measures({std::ssize(pairs), py::ssize_t{3}, count});
               without_gil([&, out = measures.mutable_data()]() mutable {
                 for (const auto& [surfels, target] : pairs) {
                   require(surfels.shape(1) == count &&
                           surfels.size() * sizeof(float) == count * sizeof(Surfel));
                   require(target.ndim() == 3 && target.shape(0) > 1 && target.shape(1) > 1 &&
                           target.shape(2) * sizeof(float) == sizeof(Surfel));
                   const Chart chart = {{centre[0], centre[1], centre[2]},
                                        scale,
                                        length(target, 0),
                                        length(target, 1),
                                        reinterpret_cast<const Surfel*>(target.data())};
                   const SurfelRows source = {surfels.data(), length(surfels, 1)};
                   measure_on_chart(source, chart, align_to_chart(source, chart, scales), out);
                   out += 3 * count;
                 }
               });
               return measures;
             });

  py::class_<ShapeFinder>(module, "ShapeFinder")
      .def(py::init([](const Doubles& shape, const Doubles& voters, double reach) {
        const SurfacePoints sparse = rows<SurfacePoint>(voters);
        require(shape.size() > 0 && reach > 0);
        require(!sparse.empty() && sparse.size() <= PairVoting::kMostVoters);
        return without_gil([&] { return ShapeFinder(rows<ShapePoint>(shape), sparse, reach); });
      }))
      .def("search",
           [](const ShapeFinder& finder, const Doubles& scene, const Indices& seeds,
              const Doubles& scales) {
             require(scales.size() > 0);
             return table_of(without_gil([&] {
               return finder.search(rows<SurfacePoint>(scene),
                                    rows<std::int64_t>(below(scene.shape(0), seeds)),
                                    rows<double>(scales));
             }));
           })
      .def("refine", [](const ShapeFinder& finder, const Doubles& scene, const Doubles& poses,
                        const Doubles& scales) {
        require(scales.size() > 0);
        return table_of(without_gil([&] {
          std::vector<Sighting> sightings;
          for (const Pose& pose : rows<Pose>(poses)) {
            sightings.push_back(
                finder.refine(rows<SurfacePoint>(scene), pose, rows<double>(scales)));
          }
          return sightings;
        }));
      });
}

Pixels pixels_of(const Doubles& x, const Doubles& y, int height, int width) {
  require(x.size() == y.size() && height > 1 && width > 1);
  return {rows<double>(x), rows<double>(y), height, width};
}

void bind_images(py::module_& module) {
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

void bind_distances(py::module_& module) {
  module.def("distance_transform", [](const Array<bool>& occupied, bool euclidean, int threads) {
    require(occupied.ndim() > 0 && occupied.size() > 0);
    const std::vector<std::int64_t> shape(occupied.shape(), occupied.shape() + occupied.ndim());
    Floats distances(shape);
    without_gil([&] {
      distance_transform(reinterpret_cast<const std::uint8_t*>(occupied.data()), shape,
                         euclidean ? GridMetric::kEuclidean : GridMetric::kManhattan,
                         distances.mutable_data(), threads);
    });
    return distances;
  });

  py::class_<Subspace>(module, "Subspace")
      .def(py::init([](const Floats& modes) {
        require(modes.ndim() == 2 && modes.size() < 1 << 24);
        return Subspace(modes.data(), length(modes, 0), length(modes, 1));
      }))
      .def("residuals", [](const Subspace& subspace, const Floats& table, const Floats& ridges,
                           const std::vector<float>& scales) {
        require(table.ndim() == 2 && table.shape(1) == subspace.length() &&
                table.shape(0) == ridges.size());
        Floats result({table.shape(0), table.shape(1)});
        without_gil([&] {
          subspace.residuals(table.data(), rows<float>(ridges), scales, result.mutable_data());
        });
        return result;
      });

  module.def("byte_products", [](const Array<std::int8_t>& table, const Array<std::int8_t>& query) {
    require(table.ndim() == 2 && table.shape(1) == query.size() && query.size() <= 1 << 16);
    Floats products(table.shape(0));
    without_gil([&] {
      byte_products(table.data(), table.shape(0), rows<std::int8_t>(query),
                    products.mutable_data());
    });
    return products;
  });

  module.def("distance_matrix",
             [](const Floats& a, const Floats& b, const std::string& name, int threads) {
               require(a.ndim() == 2 && b.ndim() == 2 && a.shape(1) == b.shape(1));
               const RowMetric metric = name == "l1"           ? RowMetric::kL1
                                        : name == "squared_l2" ? RowMetric::kSquaredL2
                                        : name == "sum_l2"     ? RowMetric::kSumL2
                                                               : RowMetric::kSumCosine;
               Doubles distances({a.shape(0), b.shape(0)});
               without_gil([&] {
                 distance_matrix({a.data(), a.shape(0)}, {b.data(), b.shape(0)}, a.shape(1), metric,
                                 distances.mutable_data(), threads);
               });
               return distances;
             });
}

// The array takes the vector over, so that a large one is not held twice.
template <class T>
Array<T> array_of(std::vector<T>&& values) {
  auto* owned = new std::vector<T>(std::move(values));
  const py::capsule owner(owned, [](void* vector) { delete static_cast<std::vector<T>*>(vector); });
  return Array<T>(owned->size(), owned->data(), owner);
}

void bind_text(py::module_& module) {
  module.def("number_rows", [](const py::buffer& text, char delimiter, const std::string& keyword,
                               std::size_t most_numbers, std::size_t cells_per_word) {
    const py::buffer_info bytes = text.request();
    require(bytes.ndim == 1 && bytes.strides[0] == 1 && most_numbers < INT32_MAX &&
            cells_per_word < INT32_MAX);
    NumberRows read = without_gil([&] {
      return number_rows(std::string_view(static_cast<const char*>(bytes.ptr), bytes.size),
                         {delimiter, keyword, most_numbers, cells_per_word});
    });
    return py::make_tuple(array_of(std::move(read.numbers)), array_of(std::move(read.lengths)),
                          array_of(std::move(read.starts)), read.end);
  });
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  set_interrupt_check([] {
    const py::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  });
  module.def("instruction_sets", instruction_sets);
  module.def("instruction_set", instruction_set);
  module.def("use_instruction_set", use_instruction_set);
  bind_neighbours(module);
  bind_surfaces(module);
  bind_images(module);
  bind_distances(module);
  bind_text(module);
}
