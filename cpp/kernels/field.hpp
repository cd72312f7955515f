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

// Fills in all that needs no facet. `facet` gets the cell, and `weight` is 0 outside the grid.
FACE3DX_INLINE void locate(const FieldTile& tile, int first, Contact& contact) {
  const Field& field = tile.field;
  contact.packet = places_from(first, tile.count);
  const auto place = [&](int lane) { return min(first + lane, tile.count - 1); };
  const Vectors point = gather_four([&](int lane) { return &tile.points[place(lane)].x; }).xyz;
  const Vectors normal = gather_four([&](int lane) { return &tile.normals[place(lane)].x; }).xyz;
  contact.point = rotate(tile.motion, point) + splat(tile.motion.shift);
  contact.scene_normal = rotate(tile.motion, normal);
  const Vectors at = splat(field.inverse_cell) * (contact.point - splat(field.corner));
  Ints cell = {}, inside = first + lane_numbers() < tile.count;
#pragma GCC unroll 3
  for (int axis = 0; axis < 3; ++axis) {
    inside &= (at[axis] >= 0) & (at[axis] < static_cast<float>(field.cells[axis]));
    cell = cell * field.cells[axis] + __builtin_convertvector(inside ? at[axis] : Floats{}, Ints);
  }
  contact.facet = cell, contact.weight = inside ? splat(1.0f) : Floats{};
}

FACE3DX_INLINE void touch(const FieldTile& tile, Contact& at) {
  const packed::Facet* facets = tile.field.facets;
  const auto [normal, offset] = gather_four([&](int lane) { return &facets[at.facet[lane]].x; });
  at.weight *= gather<Floats>(at.facet, [&](int i) { return facets[i].weight; });
  at.shape_normal = normal, at.misfit = (dot(normal, at.point) - offset) * (1 / tile.scale);
}

// A few packets go through each stage together, so that their waits for the tables overlap.
template <class Visit>
FACE3DX_INLINE void for_each_contact(const FieldTile& tile, Visit visit) {
  constexpr int kTogether = 16;
  for (int first = 0; first < tile.count; first += kTogether * kLanes) {
    const int packets = min(kTogether, (tile.count - first + kLanes - 1) / kLanes);
    Contact contacts[kTogether];
    for (int i = 0; i < packets; ++i) locate(tile, first + i * kLanes, contacts[i]);
    for (int i = 0; i < packets; ++i) {
      contacts[i].facet =
          gather<Ints>(contacts[i].facet, [&](int cell) { return tile.field.nearest[cell]; });
    }
    for (int i = 0; i < packets; ++i) touch(tile, contacts[i]);
    for (int i = 0; i < packets; ++i) visit(contacts[i]);
  }
}

void field_sums(const FieldTile& tile, PlaneSums& sums) {
  PlaneLanes lanes;
  for_each_contact(tile, [&](const Contact& at) {
    const Floats cosine = dot(at.scene_normal, at.shape_normal);
    lanes.add(at.point, at.shape_normal, -tile.scale * at.misfit,
              at.weight * cosine * cosine * robust_weight(at.misfit * at.misfit));
  });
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
  for_each_contact(tile, [&](const Contact& at) {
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
  });
  return {sum(nearby),     sum(total),    sum(fit),     sum(our_bend),
          sum(their_bend), leans.total(), bends.total()};
}

}  // namespace
}  // namespace face3dx::kernels
