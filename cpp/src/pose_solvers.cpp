#include "pose_solvers.hpp"

namespace face3dx {
namespace {

using Quaternion = std::array<double, 4>;  // w, x, y, z
using Matrix4 = std::array<Quaternion, 4>;

Pose rotation(Quaternion q) {
  const auto [w, x, y, z] = q;
  const double s = 2 / (w * w + x * x + y * y + z * z);
  return {{Vec3{1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y)},
           Vec3{s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x)},
           Vec3{s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y)}},
          {}};
}

// The projection of the identity rotation onto the dominant eigenspace, by repeated squaring.
// Where the points leave a turn undecided, as on a line, that is the least turn that fits.
Quaternion dominant_rotation(Matrix4 m) {
  double size = 0;
  for (const auto& row : m) {
    for (const double value : row) size += std::abs(value);
  }
  if (!(size > 0)) return {1, 0, 0, 0};
  m[0][0] += 1e-7 * size;  // outweighs rounding in the sums where nothing else decides
  for (int i = 0; i < 4; ++i) m[i][i] += size;
  for (int squaring = 0; squaring < 36; ++squaring) {
    const double shrink = 1 / (m[0][0] + m[1][1] + m[2][2] + m[3][3]);
    Matrix4 squared = {};
    for (int i = 0; i < 4; ++i) {
      for (int j = 0; j < 4; ++j) {
        for (int k = 0; k < 4; ++k) squared[i][j] += (shrink * m[i][k]) * (shrink * m[k][j]);
      }
    }
    m = squared;
  }
  int best = 0;
  for (int i = 1; i < 4; ++i) best = m[i][i] > m[best][best] ? i : best;
  return m[best];
}

}  // namespace

Pose solve_point_to_point(const kernels::PointSums& sums) {
  if (!(sums.weight > 0)) return {};
  const Vec3 from = (1 / sums.weight) * Vec3{sums.p[0], sums.p[1], sums.p[2]};
  const Vec3 to = from + (1 / sums.weight) * Vec3{sums.g[0], sums.g[1], sums.g[2]};
  double s[3][3];  // the cross-covariance of source and target
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < 3; ++j) {
      s[i][j] = sums.pp[i][j] + sums.pg[i][j] - sums.weight * from[i] * to[j];
    }
  }
  const double x = s[1][2] - s[2][1], y = s[2][0] - s[0][2], z = s[0][1] - s[1][0];
  const double xy = s[0][1] + s[1][0], xz = s[0][2] + s[2][0], yz = s[1][2] + s[2][1];
  Pose step = rotation(dominant_rotation({{{s[0][0] + s[1][1] + s[2][2], x, y, z},
                                           {x, s[0][0] - s[1][1] - s[2][2], xy, xz},
                                           {y, xy, s[1][1] - s[0][0] - s[2][2], yz},
                                           {z, xz, yz, s[2][2] - s[0][0] - s[1][1]}}}));
  step.shift = to - step.rotate(from);
  return step;
}

Pose solve_point_to_plane(const kernels::PlaneSums& sums, double radius, double damping) {
  const double weight = sums.values[3][3] + sums.values[4][4] + sums.values[5][5];
  if (!(weight > 0)) return {};
  const auto unit = [&](int i) { return i < 3 ? 1 / radius : 1.0; };
  double system[6][7];
  for (int i = 0; i < 6; ++i) {
    for (int j = 0; j < 7; ++j) {
      system[i][j] = sums.values[std::min(i, j)][std::max(i, j)] * unit(i) * unit(j);
    }
    system[i][i] += damping * weight;
  }
  for (int i = 0; i < 6; ++i) {  // Gauss-Jordan; damping keeps the pivots positive
    const double inverse = 1 / std::max(system[i][i], damping * weight);
    for (int j = i; j < 7; ++j) system[i][j] *= inverse;
    for (int row = 0; row < 6; ++row) {
      const double ratio = row == i ? 0 : system[row][i];
      for (int j = i; j < 7; ++j) system[row][j] -= ratio * system[i][j];
    }
  }
  const double half = 0.5 / radius;
  Pose step = rotation({1, half * system[0][6], half * system[1][6], half * system[2][6]});
  step.shift = {system[3][6], system[4][6], system[5][6]};
  return step;
}

}  // namespace face3dx
