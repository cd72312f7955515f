// Finds a known surface in a cloud, in any pose: point pairs vote for poses (Drost et al., 2010),
// robust point-to-plane steps refine them, and the surface's relief tells which is right.
#pragma once

#include <vector>

#include "face3dx/packed.hpp"
#include "face3dx/pair_voting.hpp"

namespace face3dx {

struct ShapePoint : SurfacePoint {
  Vec3 blank_normal;  // of the shape with its relief smoothed away
  double weight;      // in alignment; 0 on an open border
};

struct Sighting {
  Pose shape_from_scene;
  // The correlation of the two reliefs, times the root of the number of points that fit. Any
  // smooth surface can lie close to a smooth shape, so closeness alone proves little.
  double evidence;
};

class ShapeFinder {
 public:
  // `shape` is dense, with outward normals, and `voters` is a sparse copy. `reach` is the longest
  // pair that votes, and sets the scale of everything else.
  ShapeFinder(std::span<const ShapePoint> shape, SurfacePoints voters, double reach);

  // The best pose for each seed, a point of the scene taken to lie on the shape. The signs of the
  // scene's normals do not matter. There is one refining step for each robust scale.
  std::vector<Sighting> search(SurfacePoints scene, std::span<const std::int64_t> seeds,
                               std::span<const double> scales) const;

  Sighting refine(SurfacePoints scene, const Pose& shape_from_scene,
                  std::span<const double> scales) const;

 private:
  float packed_bend(double mean_curvature) const;

  double reach_;
  PairVoting voting_;

  // For each cell of a grid around the shape, its nearest point.
  Vec3 corner_;
  double cell_;
  std::array<std::int32_t, 3> cells_;
  std::vector<std::int32_t> nearest_;
  std::vector<packed::Facet> facets_;
  std::vector<packed::Relief> blanks_;
};

}  // namespace face3dx
