#include "face3dx/curvature.hpp"

#include <memory>

#include "distinct.hpp"
#include "orientation.hpp"
#include "parallel.hpp"

namespace face3dx {
namespace {

constexpr int kLinks = 12;           // neighbours that set a bare point's spacing and orientation
constexpr double kFewestPoints = 7;  // a quadric has six coefficients
constexpr double kSpacingsReach = 1.9;  // the default radius over the last link or longest edge
constexpr std::int64_t kLinkTile = 512;

void fit_with_enough_points(const KdTree& tree, const PatchRequest& fallback, double radius,
                            Patch* patches, int threads) {
  if (radius == 0) return fit_patches(tree, fallback, patches, threads);
  const std::vector<double> asked(fallback.centres.size(), radius);
  fit_patches(tree, {fallback.centres, asked, fallback.sides, fallback.point_normals}, patches,
              threads);

  std::vector<std::size_t> starved;
  std::vector<Vec3> centres, sides;
  std::vector<double> radii;
  for (std::size_t i = 0; i < asked.size(); ++i) {
    if (patches[i].neighbours >= kFewestPoints) continue;
    starved.push_back(i);
    centres.push_back(fallback.centres[i]);
    radii.push_back(std::max(radius, fallback.radii[i]));
    if (!fallback.sides.empty()) sides.push_back(fallback.sides[i]);
  }
  if (starved.empty()) return;
  std::vector<Patch> wider(starved.size());
  fit_patches(tree, {centres, radii, sides, fallback.point_normals}, wider.data(), threads);
  for (std::size_t i = 0; i < starved.size(); ++i) patches[starved[i]] = wider[i];
}

void on_cloud(Points points, double radius, Patch* patches, int threads) {
  const KdTree tree(points, threads);
  const int k = std::min(kLinks, tree.size());
  std::vector<double> radii(points.size());
  const std::unique_ptr<std::int32_t[]> links(new std::int32_t[k * points.size()]);
  parallel_for(tree.size(), kLinkTile, threads, [&](std::int64_t first, std::int64_t end) {
    // In the tree's order, a tile is one part of the surface.
    const std::span tile(tree.view().points + first, end - first);
    std::vector<Vec3> queries;
    for (const packed::Point& point : tile) queries.push_back(points[point.index]);
    std::vector<double> distances(k * tile.size());
    std::vector<std::int64_t> indices(distances.size());
    tree.query(queries, k, distances.data(), indices.data(), 1);
    for (std::size_t i = 0; i < tile.size(); ++i) {
      radii[tile[i].index] = kSpacingsReach * distances[(i + 1) * k - 1];
      std::copy_n(&indices[i * k], k, &links[std::int64_t{k} * tile[i].index]);
    }
  });
  fit_with_enough_points(tree, {points, radii}, radius, patches, threads);
  orient({patches, points.size()}, {links.get(), k * points.size()}, threads);
}

void on_mesh(const Distinct<Vec3>& places, std::span<const Triangle> triangles, double radius,
             Patch* patches, int threads) {
  const Points points = places.keys;
  std::vector<Vec3> normals(points.size());
  std::vector<double> radii(points.size());
  for (const Triangle& triangle : triangles) {
    const auto at = [&](int corner) { return places.of_point[triangle[corner % 3]]; };
    const Vec3 area = cross(points[at(1)] - points[at(0)], points[at(2)] - points[at(0)]);
    for (int corner = 0; corner < 3; ++corner) {
      const double edge = squared_norm(points[at(corner + 1)] - points[at(corner)]);
      normals[at(corner)] += area;
      for (const int end : {at(corner), at(corner + 1)}) radii[end] = std::max(radii[end], edge);
    }
  }
  for (Vec3& normal : normals) normal = normalized(normal);
  for (double& reach : radii) reach = kSpacingsReach * std::sqrt(reach);
  fit_with_enough_points(KdTree(points, threads), {points, radii, normals, normals}, radius,
                         patches, threads);
}

}  // namespace

void curvature(Points points, std::span<const Triangle> triangles, double radius, Patch* patches,
               int threads) {
  // Repeated points would crowd the real neighbours out, so each place is fitted once.
  const Distinct<Vec3> places(points);
  if (triangles.empty()) {
    on_cloud(places.keys, radius, patches, threads);
  } else {
    on_mesh(places, triangles, radius, patches, threads);
  }
  if (places.keys.size() == points.size()) return;
  // A place's number is never above its point's, so going backwards overwrites nothing in use.
  for (std::size_t i = points.size(); i-- > 0;) patches[i] = patches[places.of_point[i]];
}

}  // namespace face3dx
