#include "face3dx/projective_icp.hpp"

#include <bit>

#include "packing.hpp"
#include "pose_solvers.hpp"

namespace face3dx {
namespace {

constexpr double kDamping = 2e-4;

using Four = float __attribute__((vector_size(16)));

struct Sample {
  Four point, normal;  // the weight follows the point
};

float dot(Four a, Four b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

// A source surfel in the target's frame, and the target's surface in the same direction.
struct Pair {
  Sample source, target;

  float weight() const { return source.point[3] * target.point[3]; }
};

// In two passes, so that the long wait for each root and quotient overlaps with the next ones.
template <class Visit>
void for_each_pair(std::span<const Surfel> source, const Chart& chart, const Pose& pose,
                   Visit visit) {
  const auto four = [](Vec3 v) { return std::bit_cast<Four>(pack(v)); };
  const Four axes[3] = {four(pose.rotate({1, 0, 0})), four(pose.rotate({0, 1, 0})),
                        four(pose.rotate({0, 0, 1}))};
  const Four shift = four(pose.shift), centre = four(chart.centre);
  const auto rotate = [&](float x, float y, float z) {
    return x * axes[0] + y * axes[1] + z * axes[2];
  };
  const float scale = static_cast<float>(chart.scale);
  const float last_column = chart.columns - 1.0f, last_row = chart.rows - 1.0f;

  constexpr std::size_t kTile = 64;
  for (std::size_t first = 0; first < source.size(); first += kTile) {
    const std::size_t count = std::min(kTile, source.size() - first);
    Four points[kTile];
    float columns[kTile], rows[kTile];
    for (std::size_t i = 0; i < count; ++i) {
      const Surfel& at = source[first + i];
      points[i] = rotate(at.x, at.y, at.z) + shift + Four{0, 0, 0, at.weight};
      const Four ray = points[i] - centre;
      const float stretch = scale / (std::sqrt(dot(ray, ray)) + ray[2]);
      columns[i] = last_column / 2 + stretch * ray[0], rows[i] = last_row / 2 - stretch * ray[1];
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (!(columns[i] >= 0 && columns[i] < last_column && rows[i] >= 0 && rows[i] < last_row))
        continue;
      const int column = static_cast<int>(columns[i]), row = static_cast<int>(rows[i]);
      const float across = columns[i] - column, down = rows[i] - row;
      Sample sum = {};
      float covered = 0;
#pragma GCC unroll 4
      for (int corner = 0; corner < 4; ++corner) {
        const auto cell = std::bit_cast<Sample>(
            chart.cells[(row + corner / 2) * chart.columns + column + corner % 2]);
        const float share = (corner % 2 ? across : 1 - across) * (corner / 2 ? down : 1 - down) *
                            (cell.point[3] > 0);
        sum.point += share * cell.point, sum.normal += share * cell.normal, covered += share;
      }
      if (covered < 0.5f) continue;
      const Surfel& at = source[first + i];
      const float inverse = 1 / covered;
      visit(first + i, Pair{{points[i], rotate(at.normal_x, at.normal_y, at.normal_z)},
                            {inverse * sum.point, inverse * sum.normal}});
    }
  }
}

}  // namespace

Pose align_to_chart(std::span<const Surfel> source, const Chart& target,
                    std::span<const double> scales) {
  Pose pose;
  for (const double scale : scales) {
    const float sharpness = static_cast<float>(1 / (scale * scale));
    Four by_turn[3] = {}, by_shift[6] = {};  // the rows of the normal equations, in two halves
    for_each_pair(source, target, pose, [&](std::size_t, const Pair& pair) {
      const Four p = pair.source.point;
      Four normal = 0.5f * (pair.source.normal + pair.target.normal);
      const float residual = normal[3] = dot(pair.target.point - p, normal);
      const float cauchy = 1 + residual * residual * sharpness,
                  weight = pair.weight() / (cauchy * cauchy);
      const Four lever = {p[1] * normal[2] - p[2] * normal[1], p[2] * normal[0] - p[0] * normal[2],
                          p[0] * normal[1] - p[1] * normal[0], 0};
#pragma GCC unroll 3
      for (int i = 0; i < 3; ++i) {
        by_turn[i] += weight * lever[i] * lever;
        by_shift[i] += weight * lever[i] * normal, by_shift[3 + i] += weight * normal[i] * normal;
      }
    });
    kernels::PlaneSums sums = {};
    for (int i = 0; i < 6; ++i) {
      for (int j = i; j < 7; ++j) sums.values[i][j] = j < 3 ? by_turn[i][j] : by_shift[i][j - 3];
    }
    pose = solve_point_to_plane(sums, norm(target.centre) / 2, kDamping) * pose;
  }
  return pose;
}

void measure_on_chart(std::span<const Surfel> source, const Chart& target,
                      const Pose& target_from_source, float* residuals, float* normal_differences,
                      float* weights) {
  for (float* values : {residuals, normal_differences, weights})
    std::fill_n(values, source.size(), 0.0f);
  for_each_pair(source, target, target_from_source, [&](std::size_t i, const Pair& pair) {
    const Four blend = pair.target.normal;
    const Four normal = blend * (1 / std::sqrt(dot(blend, blend) + 1e-12f));
    residuals[i] = dot(pair.target.point - pair.source.point, normal);
    normal_differences[i] = dot(normal - pair.source.normal, normal - pair.source.normal);
    weights[i] = pair.weight();
  });
}

}  // namespace face3dx
