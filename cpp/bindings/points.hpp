// Clouds: single passes over them, searches and ICP.
#pragma once

#include <bit>

#include "arrays.hpp"
#include "face3dx/icp.hpp"
#include "face3dx/points.hpp"
#include "face3dx/voxel_grid.hpp"

namespace face3dx::bindings {

inline void bind_points(py::module_& module) {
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
    without_gil([&] { in_unit_ball(pose_of(pose), rows<Vec3>(points), inside.mutable_data()); });
    return inside;
  });

  module.def("all_within", [](const Doubles& points, double limit) {
    return all_within(rows<Vec3>(points), limit);
  });

  module.def("select_rows", [](const Array<std::uint8_t>& table, const Array<bool>& mask) {
    require(table.ndim() == 2 && table.shape(0) == mask.size());
    const std::span<const bool> wanted = rows<bool>(mask);
    Array<std::uint8_t> kept({std::ranges::count(wanted, true) + 1, table.shape(1)});
    without_gil([&] {
      select_rows(reinterpret_cast<const std::byte*>(table.data()), table.shape(1), wanted,
                  reinterpret_cast<std::byte*>(kept.mutable_data()));
    });
    return kept;
  });

  module.def("project", [](const Doubles& points, std::array<double, 3> centre, double radius) {
    Doubles result({py::ssize_t{3}, points.shape(0)});
    without_gil([&] {
      project(rows<Vec3>(points), std::bit_cast<Vec3>(centre), radius, result.mutable_data());
    });
    return result;
  });

  module.def("voxel_numbers", [](const Doubles& points, double cell) {
    return array_of(without_gil([&] { return voxel_numbers(rows<Vec3>(points), cell); }));
  });

  module.def("voxel_means", [](const Doubles& points, const Doubles& values, double cell) {
    require(values.size() == 0 || points.size() == values.size());
    const VoxelMeans means =
        without_gil([&] { return voxel_means(rows<Vec3>(points), rows<Vec3>(values), cell); });
    return py::make_tuple(table_of(means.points), table_of(means.values));
  });
}

inline void bind_neighbours(py::module_& module) {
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
}

}  // namespace face3dx::bindings
