#include "face3dx/surface.hpp"

#include "packing.hpp"
#include "parallel.hpp"

namespace face3dx {
namespace {

constexpr std::int64_t kTile = 256;

float packed_radius(double radius) { return static_cast<float>(std::clamp(radius, 1e-15, 1e18)); }

}  // namespace

std::vector<Vec3> plane_normals(const KdTree& tree, double radius, int threads) {
  std::vector<Vec3> normals(tree.size());
  std::array<float, kTile> radii;
  radii.fill(packed_radius(radius));
  parallel_for(tree.size(), kTile, threads, [&](std::int64_t first, std::int64_t end) {
    const auto count = static_cast<int>(end - first);
    const packed::Point* centres = tree.view().points + first;
    std::array<packed::Point, kTile> fits;
    kernels::active().fit_normals({tree.view(), nullptr, centres, nullptr, radii.data(), count},
                                  fits.data());
    for (int i = 0; i < count; ++i) normals[centres[i].index] = {fits[i].x, fits[i].y, fits[i].z};
  });
  return normals;
}

void fit_patches(const KdTree& tree, const PatchRequest& request, Patch* patches, int threads) {
  const KdTree::Batch batch = tree.batch(request.centres);
  const std::vector<packed::Point> normals = in_tree_order(tree, request.point_normals);
  const bool sided = !request.sides.empty();

  parallel_for(std::ssize(batch.points), kTile, threads, [&](std::int64_t first, std::int64_t end) {
    const auto count = static_cast<int>(end - first);
    const std::int32_t* source = batch.source.data() + first;
    std::array<packed::Point, kTile> sides;
    std::array<float, kTile> radii;
    std::array<kernels::Patch, kTile> fits;
    for (int i = 0; i < count; ++i) {
      radii[i] = packed_radius(request.radii[source[i]]);
      sides[i] = pack(sided ? request.sides[source[i]] : Vec3{});
    }
    kernels::active().fit_patches({tree.view(), normals.empty() ? nullptr : normals.data(),
                                   batch.points.data() + first, sides.data(), radii.data(), count},
                                  fits.data());
    for (int i = 0; i < count; ++i) {
      const kernels::Patch& fit = fits[i];
      const Vec3 normal = unpack(fit.normal), direction = unpack(fit.direction);
      Patch& patch = patches[source[i]];
      patch = {request.centres[source[i]] + unpack(fit.offset),
               normal,
               direction,
               cross(normal, direction),
               fit.k1,
               fit.k2,
               fit.roughness,
               fit.neighbours};
      if (sided) patch.face_towards(request.sides[source[i]]);
    }
  });
}

}  // namespace face3dx
