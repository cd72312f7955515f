// Every kernel against brute force or a closed form, on each instruction set of the machine.
// It needs no Python, so it also runs under the sanitisers and on emulated processors.
#include <cstdio>
#include <numbers>
#include <random>

#include "face3dx/bilinear.hpp"
#include "face3dx/curvature.hpp"
#include "face3dx/distance_matrix.hpp"
#include "face3dx/distance_transform.hpp"
#include "face3dx/filters.hpp"
#include "face3dx/icp.hpp"
#include "face3dx/number_rows.hpp"
#include "face3dx/projective_icp.hpp"
#include "face3dx/rasterize.hpp"
#include "face3dx/runtime.hpp"
#include "face3dx/shape_finder.hpp"
#include "face3dx/subspace.hpp"
#include "face3dx/voxel_grid.hpp"

using namespace face3dx;

namespace {

using Cloud = std::vector<Vec3>;

std::mt19937 generator;
double uniform() { return 2.0 * generator() / generator.max() - 1; }

template <class Make>
Cloud cloud_of(int count, Make make) {
  Cloud cloud(count);
  std::generate(cloud.begin(), cloud.end(), make);
  return cloud;
}

Vec3 in_cube() { return {uniform(), uniform(), uniform()}; }

Vec3 on_hills() {
  const double x = uniform(), y = uniform();
  return {x, y, 0.1 * std::sin(7 * x) * std::cos(5 * y + x) - 0.3 * (x * x + y * y)};
}

std::vector<Cloud> awkward_clouds() {
  const auto far_apart = [] { return in_cube() + Vec3{uniform() > 0 ? 1e12 : 0, 0, 0}; };
  const auto on_lattice = [] {
    return Vec3{std::round(5 * uniform()), std::round(5 * uniform()), 0};
  };
  return {cloud_of(1, in_cube),
          cloud_of(17, in_cube),
          cloud_of(1003, in_cube),
          cloud_of(301, far_apart),
          cloud_of(1003, on_lattice),
          cloud_of(301, [] { return 1e15 * in_cube(); }),
          cloud_of(301, [] { return 1e-30 * in_cube(); }),
          cloud_of(301, [] { return Vec3{1, 2, 3}; }),
          cloud_of(301, [] { return Vec3{std::exp(200 * uniform() - 170), 0, 0}; })};
}

Pose turn(double angle, Vec3 shift) {
  const double c = std::cos(angle), s = std::sin(angle);
  return {{Vec3{c, -s, 0}, Vec3{s, c, 0}, Vec3{0, 0, 1}}, shift};
}

bool neighbours_are_exact() {
  std::vector<Cloud> clouds = awkward_clouds();
  clouds.push_back(cloud_of(33'000, on_hills));  // enough to be built on several threads
  for (const Cloud& points : clouds) {
    const KdTree tree(points, 2);
    Cloud queries = cloud_of(19, in_cube);
    if (points.size() < 2000)
      queries.insert(queries.end(), points.begin(), points.begin() + points.size() / 8);
    for (const int k : {1, 2, 21, 120}) {
      std::vector<double> distances(queries.size() * k);
      std::vector<std::int64_t> indices(distances.size());
      tree.query(queries, k, distances.data(), indices.data(), 2);
      for (std::size_t i = 0; i < queries.size(); ++i) {
        std::vector<double> all;
        for (const Vec3& point : points) all.push_back(norm(point - queries[i]));
        std::sort(all.begin(), all.end());
        all.resize(k, std::numeric_limits<double>::infinity());
        if (!std::equal(all.begin(), all.end(), distances.begin() + i * k)) return false;
      }
    }
  }
  return true;
}

bool icp_undoes_a_motion() {
  const Cloud target = cloud_of(1501, on_hills);
  const Pose motion = turn(0.02, {0.01, -0.01, 0.01});
  Cloud source, normals;
  std::vector<Patch> patches(target.size());
  curvature(target, {}, 0, patches.data(), 2);
  for (const Patch& patch : patches) normals.push_back(patch.normal);
  for (const Vec3& point : target) source.push_back(motion(point));
  for (const Points planes : {Points{}, Points{normals}}) {
    const IcpResult result = icp(source, KdTree(target), planes, {}, {.threads = 2});
    if (!result.converged || norm(result.target_from_source(source[0]) - target[0]) > 1e-4) {
      return false;
    }
  }
  for (const Cloud& points : awkward_clouds()) {
    if (!std::isfinite(icp(points, KdTree(points), {}, {}, {.max_iterations = 3}).rmse))
      return false;
  }
  return true;
}

bool a_ball_has_its_curvature() {
  const Cloud ball = cloud_of(3001, [] { return 2 * normalized(in_cube()); });
  std::vector<Patch> patches(ball.size());
  curvature(ball, {}, 0.4, patches.data(), 2);
  const auto right = [](const Patch& p) { return p.k1 < 0.52 && p.k2 > 0.48; };
  if (!std::all_of(patches.begin(), patches.end(), right)) return false;
  curvature(ball, {}, 2.5, patches.data(), 1);  // more neighbours than the kernel can list at once
  const auto near = [&](Vec3 point) { return norm(point - ball[0]) < 2.5; };
  if (patches[0].neighbours != std::count_if(ball.begin(), ball.end(), near)) return false;
  for (const Cloud& points : awkward_clouds()) {
    const auto last = std::ssize(points) - 1;
    for (const auto& triangles : {std::vector<Triangle>{}, {{0, last / 2, last}}}) {
      curvature(points, triangles, 0.1, patches.data(), 1);
      if (!std::isfinite(patches[0].k1 + patches[last].k2 + norm(patches[0].normal))) return false;
    }
  }
  return true;
}

bool transforms_match_brute_force() {
  using Shape = std::array<std::int64_t, 3>;
  for (const Shape shape : {Shape{1, 1, 1}, Shape{5, 19, 3}, Shape{9, 2, 37}, Shape{13, 17, 16}}) {
    Cloud cells, sites;
    std::vector<std::uint8_t> occupied;
    for (std::int64_t i = 0; i < shape[0] * shape[1] * shape[2]; ++i) {
      cells.push_back(
          {1. * (i / shape[2] / shape[1]), 1. * (i / shape[2] % shape[1]), 1. * (i % shape[2])});
      occupied.push_back(i == shape[1] / 2 || uniform() > 0.98);
      if (occupied.back()) sites.push_back(cells.back());
    }
    for (const GridMetric metric : {GridMetric::kManhattan, GridMetric::kEuclidean}) {
      std::vector<float> distances(cells.size());
      distance_transform(occupied.data(), shape, metric, distances.data(), 2);
      for (std::size_t i = 0; i < cells.size(); ++i) {
        double least = 1e9;
        for (const Vec3& site : sites) {
          const Vec3 gap = highest(site - cells[i], cells[i] - site);
          least =
              std::min(least, metric == GridMetric::kEuclidean ? norm(gap) : dot(gap, {1, 1, 1}));
        }
        if (!(std::abs(distances[i] - least) < 1e-4)) return false;
      }
    }
  }
  return true;
}

double term(RowMetric metric, const float* a, const float* b) {
  const Vec3 p = {a[0], a[1], a[2]}, q = {b[0], b[1], b[2]};
  if (metric == RowMetric::kSquaredL2) return squared_norm(p - q);
  if (metric == RowMetric::kL1) return dot(highest(p - q, q - p), {1, 1, 1});
  return metric == RowMetric::kSumL2 ? norm(p - q)
                                     : 1 - std::abs(dot(normalized(p), normalized(q)));
}

bool matrices_match_brute_force() {
  for (const auto [rows, columns, points] : {std::array{1, 1, 1}, {7, 11, 533}, {53, 115, 17}}) {
    std::vector<float> a(3 * points * rows), b(3 * points * columns);
    for (auto* values : {&a, &b}) std::generate(values->begin(), values->end(), uniform);
    for (const RowMetric metric :
         {RowMetric::kL1, RowMetric::kSquaredL2, RowMetric::kSumL2, RowMetric::kSumCosine}) {
      std::vector<double> distances(rows * columns);
      distance_matrix({a.data(), rows}, {b.data(), columns}, 3 * points, metric, distances.data(),
                      2);
      for (int pair = 0; pair < rows * columns; ++pair) {
        double total = 0;
        for (int i = 0; i < points; ++i) {
          total += term(metric, &a[3 * (pair / columns * points + i)],
                        &b[3 * (pair % columns * points + i)]);
        }
        if (!(std::abs(distances[pair] - total) < 1e-5 * points)) return false;
      }
    }
  }
  return true;
}

bool grids_hold_what_was_put_in() {
  const Cloud corners = {{-5, -5, 0}, {1e15, -5, 0}, {-5, 1e15, 0},
                         {0, 0, 1},   {2, 0, 1},     {0, 2, 1}};
  const std::vector<Triangle> triangles = {{0, 1, 2}, {3, 4, 5}, {0, 0, 1}};
  const double values[] = {7, 7, 7, 0, 2, 4};
  float image[3][5] = {};
  rasterize(corners, triangles, values, 3, 5, image[0]);
  const Cloud cube = cloud_of(999, in_cube);
  return image[1][1] == 3 && image[2][4] == 7 && voxel_means(cube, cube, 1).values.size() == 8;
}

bool a_shape_is_found_upside_down() {
  const Cloud hills = cloud_of(2001, on_hills);
  std::vector<Patch> patches(hills.size());
  curvature(hills, {}, 0.15, patches.data(), 1);
  const Pose motion = turn(3, {5, 6, 7});
  std::vector<ShapePoint> shape;
  std::vector<SurfacePoint> voters, scene;
  for (const Patch& patch : patches) {
    const SurfacePoint at = {patch.point, patch.normal, (patch.k1 + patch.k2) / 2};
    shape.push_back({at, normalized({0.6 * at.point.x, 0.6 * at.point.y, 1}), 1});
    if (voters.size() < 301) voters.push_back(at);
    scene.push_back({motion(at.point), motion.rotate(at.normal), at.mean_curvature});
  }
  const std::vector<std::int64_t> seeds = {0, 1, 2, 3, 4, 5, 6, 7};
  const std::vector<double> scales(12, 0.05);
  const auto found = ShapeFinder(shape, voters, 1.2).search(scene, seeds, scales);
  const auto weaker = [](const Sighting& a, const Sighting& b) { return a.evidence < b.evidence; };
  const Sighting best = *std::max_element(found.begin(), found.end(), weaker);
  return norm(best.shape_from_scene(scene[9].point) - shape[9].point) < 0.02;
}

// A chart of one flat cell beside three holes, seen from points all around it.
bool projective_icp_stays_on_the_chart() {
  constexpr int kCount = 19 * 19;
  std::vector<Surfel> cells(4);
  cells[3] = {0, 0, 5, 1, 0, 0, 1, 1};
  std::vector<float> values;
  for (const float value : {0, 0, 4, 1, 0, 0, 1, 1}) values.insert(values.end(), kCount, value);
  for (int i = 0; i < kCount; ++i) values[i] = i / 19 - 9, values[kCount + i] = i % 19 - 9;
  const SurfelRows source = {values.data(), kCount};
  const Chart chart = {{0, 0, -1}, 1, 2, 2, cells.data()};
  std::vector<float> measures(3 * kCount);
  const auto gaps = std::span(measures).first(kCount), weights = std::span(measures).last(kCount);
  const Pose pose = align_to_chart(source, chart, std::vector<double>(3, 10.0));
  measure_on_chart(source, chart, {}, measures.data());
  return std::abs(pose({4, -4, 4}).z - 5) < 0.01 &&
         std::abs(*std::max_element(gaps.begin(), gaps.end()) - 1) < 1e-5 &&
         *std::min_element(weights.begin(), weights.end()) == 0;
}

constexpr int kRows = 13, kColumns = 21;

template <class T>
std::vector<T> noise(int count, double size) {
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(size * uniform());
  return values;
}

bool a_convolution_matches_brute_force() {
  constexpr int kInputs = 2, kOutputs = 19;
  const auto image = noise<float>(kRows * kColumns * kInputs, 1),
             biases = noise<float>(kOutputs, 1);
  const auto weights = noise<float>(9 * kInputs * kOutputs, 1);
  std::vector<float> result(kRows * kColumns * kOutputs);
  Convolution(weights.data(), biases, 3, kInputs, 1, 1)(image.data(), kRows, kColumns, true,
                                                        result.data());
  for (int i = 0; i < std::ssize(result); ++i) {
    double total = biases[i % kOutputs];
    for (int term = 0; term < 9 * kInputs; ++term) {
      const int row = i / kOutputs / kColumns + term / kInputs / 3 - 1;
      const int column = i / kOutputs % kColumns + term / kInputs % 3 - 1;
      if (row < 0 || row == kRows || column < 0 || column == kColumns) continue;
      total += image[(row * kColumns + column) * kInputs + term % kInputs] *
               weights[term * kOutputs + i % kOutputs];
    }
    if (!(std::abs(result[i] - std::max(total, 0.0)) < 1e-5)) return false;
  }
  return true;
}

bool correlations_match_brute_force() {
  const auto image = noise<std::int16_t>(kRows * kColumns, 999),
             other = noise<std::int16_t>(kRows * kColumns, 999);
  std::int32_t products[49];
  cross_correlate(image.data(), std::array{other.data()}, kRows, kColumns, products);
  for (int shift = 0; shift < 49; ++shift) {
    for (int i = 0; i < kRows * kColumns; ++i) {
      const int at = i + (shift / 7 - 3) * kColumns + shift % 7 - 3;
      if (at >= 0 && at < kRows * kColumns) products[shift] -= image[at] * other[i];
    }
  }
  return std::count(products, products + 49, 0) == 49;
}

// One point in the middle, and one far outside with no value, which leaves only its share.
bool a_point_blurs_into_a_bell() {
  const std::vector<double> x = {9, 1e300}, y = {6, std::nan("")};
  const Pixels at = {x, y, kRows, kColumns};
  std::vector<float> values = {1, 0}, images(2 * kRows * kColumns), blurred(images.size());
  splat(at, values.data(), 1, images.data());
  blur(images.data(), 2, kRows, kColumns, 1, blurred.data());
  for (int i = 0; i < kRows * kColumns; ++i) {
    const double bell = std::exp(-squared_norm({i / kColumns - 6.0, i % kColumns - 9.0, 0}) / 2);
    if (!(std::abs(blurred[i] - bell / (2 * std::numbers::pi)) < 1e-5)) return false;
  }
  interpolate(at, images.data() + kRows * kColumns, 1, values.data());
  return values == std::vector<float>{1, 1};
}

// Rows that are multiples of the one mode, but for a gap and an outlier.
bool a_subspace_leaves_the_outlier() {
  const std::vector<float> mode = noise<float>(kColumns, 1);
  std::vector<float> rows(kRows * kColumns), residuals(rows.size());
  for (int i = 0; i < kRows * kColumns; ++i) rows[i] = (1 + i / kColumns) * mode[i % kColumns];
  rows[0] = 0, rows.back() += 999;
  Subspace(mode.data(), 1, kColumns)
      .residuals(rows.data(), std::vector(kRows, 1e-6f), std::vector(20, 20.0f), residuals.data());
  residuals.back() -= 999;
  return std::all_of(residuals.begin(), residuals.end(),
                     [](float r) { return std::abs(r) < 0.01; });
}

bool bytes_and_text_are_read_to_their_ends() {
  const std::vector<std::int8_t> rows = {1, 2, 3, -128, 127, 0}, query = {1, -1, 2};
  float products[2];
  byte_products(rows.data(), 2, query, products);
  const NumberRows read = number_rows("1 -2.5e1\r\n# none\n3", {});
  return products[0] == 5 && products[1] == -255 && read.numbers == std::vector<double>{1, -25, 3};
}

}  // namespace

int main() {
  const std::pair<const char*, bool (*)()> checks[] = {
      {"neighbours", neighbours_are_exact},
      {"icp", icp_undoes_a_motion},
      {"curvature", a_ball_has_its_curvature},
      {"transforms", transforms_match_brute_force},
      {"matrices", matrices_match_brute_force},
      {"grids", grids_hold_what_was_put_in},
      {"finder", a_shape_is_found_upside_down},
      {"projective_icp", projective_icp_stays_on_the_chart},
      {"convolution", a_convolution_matches_brute_force},
      {"correlation", correlations_match_brute_force},
      {"blur", a_point_blurs_into_a_bell},
      {"subspace", a_subspace_leaves_the_outlier},
      {"bytes", bytes_and_text_are_read_to_their_ends}};
  int passed = 0, failed = 0;
  for (const std::string& name : instruction_sets()) {
    use_instruction_set(name);
    std::printf("%s\n", name.c_str());
    for (const auto& [title, check] : checks) {
      generator.seed(1);
      const bool holds = check();
      ++(holds ? passed : failed);
      if (!holds) std::printf("  FAILED: %s\n", title);
    }
  }
  std::printf("%d passed, %d failed\n", passed, failed);
  return failed > 0;
}
