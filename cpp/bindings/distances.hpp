// Distances: in grids, between rows, and from a subspace.
#pragma once

#include "arrays.hpp"
#include "face3dx/distance_matrix.hpp"
#include "face3dx/distance_transform.hpp"
#include "face3dx/subspace.hpp"

namespace face3dx::bindings {

inline void bind_distances(py::module_& module) {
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

}  // namespace face3dx::bindings
