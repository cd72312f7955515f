// Surfaces: their patches and pictures, and finding and aligning them.
#pragma once

#include "arrays.hpp"
#include "face3dx/curvature.hpp"
#include "face3dx/projective_icp.hpp"
#include "face3dx/rasterize.hpp"
#include "face3dx/shape_finder.hpp"

namespace face3dx::bindings {

inline void bind_surfaces(py::module_& module) {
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

}  // namespace face3dx::bindings
