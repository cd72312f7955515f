// Aligning sparse points to a shape whose nearest facets are tabulated on a grid. A look-up is
// many times cheaper than a search, which matters when hundreds of poses are tried.
#pragma once

#include "alignment.hpp"

namespace face3dx::kernels {
namespace {

struct Contact {
  Ints packet, facet;
  Vectors point, scene_normal, shape_normal;
  Floats misfit;  // the point's height above the shape, in robust scales
  Floats weight;
};

FACE3DX_INLINE Contact touch(const FieldTile& tile, int first) {
  const Field& field = tile.field;
  const Ints packet = places_from(first, tile.count);
  const Vectors point =
      rotate(tile.motion, gather_xyz(tile.points, packet)) + splat(tile.motion.shift);
  const Vectors at = splat(field.inverse_cell) * (point - splat(field.corner));
  Ints cell = {}, inside = first + lane_numbers() < tile.count;
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis) {
    inside &= (at[axis] >= 0) & (at[axis] < static_cast<float>(field.cells[axis]));
    cell = cell * field.cells[axis] + __builtin_convertvector(inside ? at[axis] : Floats{}, Ints);
  }
  const Ints facet = gather<Ints>(cell, [&](int i) { return field.nearest[i]; });
  const auto [normal, offset] = gather_four([&](int lane) { return &field.facets[facet[lane]].x; });
  const Floats weight = gather<Floats>(facet, [&](int i) { return field.facets[i].weight; });
  return {packet,
          facet,
          point,
          rotate(tile.motion, gather_xyz(tile.normals, packet)),
          normal,
          (dot(normal, point) - offset) * (1 / tile.scale),
          inside ? weight : Floats{}};
}

void field_sums(const FieldTile& tile, PlaneSums& sums) {
  PlaneLanes lanes;
  for (int first = 0; first < tile.count; first += kLanes) {
    const Contact at = touch(tile, first);
    const Floats cosine = dot(at.scene_normal, at.shape_normal);
    lanes.add(at.point, at.shape_normal, -tile.scale * at.misfit,
              at.weight * cosine * cosine * robust_weight(at.misfit * at.misfit));
  }
  lanes.add_to(sums);
}

struct ProductLanes {
  Floats ours = {}, theirs = {}, both = {};

  FACE3DX_INLINE void add(Floats our, Floats their, Floats weight) {
    ours = fma(weight * our, our, ours);
    theirs = fma(weight * their, their, theirs);
    both = fma(weight * our, their, both);
  }
  Products total() const { return {sum(ours), sum(theirs), sum(both)}; }
};

ReliefSums relief_sums(const FieldTile& tile) {
  constexpr float kFurthest = 3;    // robust scales
  constexpr float kStrictness = 6;  // a fit halves where the normals are 20 degrees apart
  constexpr float kNearby = 5;      // robust scales
  Floats nearby = {}, total = {}, fit = {}, our_bend = {}, their_bend = {};
  ProductLanes leans, bends;
  for (int first = 0; first < tile.count; first += kLanes) {
    const Contact at = touch(tile, first);
    const Floats cosine = dot(at.scene_normal, at.shape_normal);
    const Floats sign = cosine < 0 ? splat(-1.0f) : splat(1.0f);
    const Floats weight =
        abs(at.misfit) < kFurthest ? at.weight / (1 + at.misfit * at.misfit) : Floats{};
    nearby += abs(at.misfit) < kNearby ? at.weight : Floats{};
    total += weight;
    fit = fma(weight, robust_weight(kStrictness * (1 - abs(cosine))), fit);

    const Vectors blank = gather_xyz(tile.field.blanks, at.facet);
    const Vectors our_lean = at.shape_normal - blank, their_lean = sign * at.scene_normal - blank;
    for (int axis = 0; axis < 3; ++axis) leans.add(our_lean[axis], their_lean[axis], weight);

    const Floats ours = gather<Floats>(at.facet, [&](int i) { return tile.field.blanks[i].bend; });
    const Floats theirs =
        sign * gather<Floats>(at.packet, [&](int i) { return tile.normals[i].bend; });
    bends.add(ours, theirs, weight);
    our_bend = fma(weight, ours, our_bend), their_bend = fma(weight, theirs, their_bend);
  }
  return {sum(nearby),     sum(total),    sum(fit),     sum(our_bend),
          sum(their_bend), leans.total(), bends.total()};
}

}  // namespace
}  // namespace face3dx::kernels
