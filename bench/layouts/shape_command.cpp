#include <cmath>
#include <map>
#include <memory>
#include <numbers>

#include "bench/commands.h"
#include "layout/demo/gds_writer.h"
#include "layout/error.h"
#include "tests/support/layout_builder.h"
#include "tests/support/random_layout.h"

namespace diecast {
namespace {

constexpr int32_t kDieDbu = 10'000'000;

/// About `count` rectangles of random size over a square, on a grid, shared among four layers.
void add_metal_fill(LayoutBuilder& builder, double count, int32_t corner_dbu, int32_t side_dbu) {
  constexpr LayerIndex kLayers = 4;
  Dice dice(corner_dbu);
  const auto per_side = static_cast<int32_t>(std::ceil(std::sqrt(count / kLayers)));
  const int32_t pitch = side_dbu / per_side;
  for (LayerIndex layer = 0; layer < kLayers; ++layer) {
    for (int32_t i = 0; i < per_side * per_side; ++i) {
      const Point at{corner_dbu + i % per_side * pitch + dice.between(0, pitch / 4),
                     corner_dbu + i / per_side * pitch + dice.between(0, pitch / 4)};
      const Point size{dice.between(pitch / 3, pitch * 2 / 3), dice.between(pitch / 3, pitch * 2 / 3)};
      builder.add_rect(kTop, layer, {at.x, at.y, at.x + size.x, at.y + size.y});
    }
  }
}

Layout flat_fill(double count) {
  LayoutBuilder builder(4);
  add_metal_fill(builder, count, 0, kDieDbu);
  return builder.finish();
}

Layout clustered_fill(double count) {
  LayoutBuilder builder(4);
  add_metal_fill(builder, 0.01 * count, 0, kDieDbu);
  add_metal_fill(builder, 0.99 * count, kDieDbu / 3, kDieDbu / 10);
  return builder.finish();
}

/// GDSII counts an array's columns in 16 bits, so 10^12 elements take two levels.
Layout trillion_array(double /*count*/) {
  LayoutBuilder builder(2);
  const CellIndex element = builder.add_cell();
  const CellIndex block = builder.add_cell();
  builder.add_rect(element, 0, {0, 0, 150, 60});
  builder.add_rect(element, 1, {20, 10, 70, 170});
  builder.place(block, element, {}, {}, square_lattice(31'250, 200));
  builder.place(kTop, block, {}, {}, square_lattice(32, 31'250 * 200));
  return builder.finish();
}

/// Spiral waveguides, no two alike, each turn a polygon of 2,000 vertices for its core and one for its cladding.
Layout photonic_spirals(double count) {
  constexpr int kTurns = 25;
  constexpr int kSteps = 999;
  LayoutBuilder builder(2);
  Dice dice(1);
  const auto per_side = static_cast<int32_t>(std::ceil(std::sqrt(count / (kTurns * 4 * kSteps))));
  const double pitch = 1.0 * kDieDbu / per_side;
  for (int32_t i = 0; i < per_side * per_side; ++i) {
    const auto [row, column] = std::div(i, per_side);
    const double gain = pitch * (0.3 + 0.1 * dice.fraction()) / kTurns;
    for (int piece = 0; piece < 2 * kTurns; ++piece) {
      const int turn = piece / 2;
      const LayerIndex layer = piece % 2;
      std::vector<Point> outline;
      for (int step = -kSteps - 1; step <= kSteps; ++step) {
        const double turns = turn + 1.0 * (step < 0 ? -step - 1 : step) / kSteps;
        const double radius = pitch / 16 + gain * turns + std::copysign(layer == 0 ? 250 : 1500, step);
        const double angle = 2 * std::numbers::pi * turns;
        outline.push_back({static_cast<int32_t>(column * pitch + radius * std::cos(angle)),
                           static_cast<int32_t>(row * pitch + radius * std::sin(angle))});
      }
      builder.add_shape(kTop, layer, ShapeKind::kPolygon, outline);
    }
  }
  return builder.finish();
}

/// Wires of every layer all over a die of 2 mm.
Layout thousand_layers(double count) {
  constexpr LayerIndex kLayers = 1000;
  LayoutBuilder builder(kLayers);
  Dice dice(1);
  for (LayerIndex layer = 0; layer < kLayers; ++layer) {
    for (int i = 0; i < count / kLayers; ++i) {
      const Point at = dice.point(kDieDbu / 10);
      Point size{dice.between(2000, 60'000), dice.between(150, 600)};
      if (layer % 2 == 1) std::swap(size.x, size.y);
      builder.add_rect(kTop, layer, {at.x, at.y, at.x + size.x, at.y + size.y});
    }
  }
  return builder.finish();
}

/// Wires of 1 to 5 mm, whose boxes overlap by the thousand: both diagonals, and two other slopes.
Layout diagonal_wires(double count) {
  LayoutBuilder builder(4);
  Dice dice(1);
  const double pitch = 4 * kDieDbu / count;
  LayerIndex layer = 0;
  for (const double slope : {1.0, -1.0, 0.577, -0.268}) {
    for (double x = 0; x < kDieDbu; x += pitch) {
      const int32_t y0 = dice.between(0, kDieDbu / 2);
      const int32_t y1 = y0 + dice.between(kDieDbu / 10, kDieDbu / 2);
      const auto on_wire = [&](int32_t y) { return Point{static_cast<int32_t>(x + slope * (y - kDieDbu / 2.0)), y}; };
      builder.add_shape(kTop, layer, ShapeKind::kFlushPath, {on_wire(y0), on_wire(y1)},
                        static_cast<uint32_t>(pitch / 3));
    }
    ++layer;
  }
  return builder.finish();
}

struct ShapeOfChip {
  Layout (*make)(double count);
  double default_millions;
};

const std::map<std::string, ShapeOfChip> kShapes = {
    {"fill", {flat_fill, 100}},           {"clustered", {clustered_fill, 20}}, {"array", {trillion_array, 1}},
    {"photonic", {photonic_spirals, 10}}, {"layers", {thousand_layers, 2}},    {"diagonals", {diagonal_wires, 0.1}}};

struct Job {
  std::string input;
  std::string output;
  double millions = 0;
};

}  // namespace

Command shape_command() {
  const auto job = std::make_shared<Job>();
  const auto run = [job] {
    const auto shape = kShapes.find(job->input);
    if (shape == kShapes.end()) throw InputError("there is no shape " + job->input + "; --help lists them");
    if (job->millions < 0 || job->millions > 1000) throw InputError("--millions takes a number up to 1000");
    write_gds(shape->second.make(1e6 * (job->millions > 0 ? job->millions : shape->second.default_millions)),
              job->output);
    return 0;
  };
  return {"shape",
          "Write a chip of an extreme shape as GDSII",
          {{"shape", "SHAPE", "fill, clustered, array, photonic, layers or diagonals", &job->input, true},
           {"-o,--output", "OUT.gds", "The file to write", &job->output, true},
           {"--millions", "N", "Of shapes, or of vertices for photonic; each shape has its default", &job->millions}},
          run};
}

}  // namespace diecast
