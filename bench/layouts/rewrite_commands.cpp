#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "bench/commands.h"
#include "layout/demo/gds_writer.h"
#include "layout/error.h"
#include "layout/read.h"
#include "tests/support/random_edits.h"

namespace diecast {
namespace {

struct RewriteJob {
  std::string input;
  std::string output;
  uint32_t seed = 1;
  uint32_t edits = 5;
  uint32_t copies = 10;

  [[nodiscard]] std::vector<Option> files() {
    return {{"file", "FILE", "A GDSII or OASIS layout", &input, true},
            {"-o,--output", "OUT.gds", "The file to write", &output, true}};
  }

  [[nodiscard]] Layout read() const {
    Layout layout = read_layout(input);
    if (layout.top_cells.empty()) throw InputError(input + " has no cells");
    return layout;
  }
};

/// Shapes only grow, so what was connected stays so.
void stretch_shapes(Cell& cell, int32_t by_dbu) {
  for (LayerRects& group : cell.rects) {
    for (Rect& rect : group.rects) rect.x1 += by_dbu;
  }
  std::vector<Point> points;  // Shapes may share those of the cell.
  for (Shape& shape : cell.shapes) {
    const std::span<const Point> own = cell.points_of(shape);
    shape.first_point = static_cast<uint32_t>(points.size());
    points.insert(points.end(), own.begin(), own.end());
    if (shape.kind != ShapeKind::kRect && shape.kind != ShapeKind::kPolygon) {
      shape.width_dbu += 2 * by_dbu;
    } else if (!own.empty()) {
      const int32_t right = std::ranges::max(own, {}, &Point::x).x;
      for (Point& point : std::span(points).last(own.size())) point.x += point.x == right ? by_dbu : 0;
    }
  }
  cell.points = std::move(points);
}

/// Side by side in two rows, under a new top cell. No two have a cell, a shape or a label in common.
Layout distinct_copies(Layout layout, uint32_t count) {
  const std::vector<Cell> originals = std::exchange(layout.cells, {});
  const CellIndex original_top = layout.top_cells.front();
  const Box die = originals[original_top].bounds;
  const int64_t street_dbu = die.width() / 50;
  const uint32_t columns = (count + 1) / 2;
  Cell top;
  top.name = "copies";
  for (uint32_t copy = 0; copy < count; ++copy) {
    const auto first = static_cast<CellIndex>(layout.cells.size());
    const std::string suffix = fmt::format("_{}", copy);
    for (Cell cell : originals) {
      cell.name += suffix;
      stretch_shapes(cell, static_cast<int32_t>(copy));
      for (Text& text : cell.texts) text.text += suffix;
      for (Placement& placement : cell.placements) placement.cell += first;
      layout.cells.push_back(std::move(cell));
    }
    top.placements.push_back({first + original_top,
                              {to_coordinate(copy % columns * (die.width() + street_dbu)),
                               to_coordinate(copy / columns * (die.height() + street_dbu))}});
  }
  layout.cells.push_back(std::move(top));
  return layout;
}

}  // namespace

Command convert_command() {
  const auto job = std::make_shared<RewriteJob>();
  return {"convert", "Write a layout's geometry as GDSII", job->files(), [job] {
            write_gds(read_layout(job->input), job->output);
            return 0;
          }};
}

Command copies_command() {
  const auto job = std::make_shared<RewriteJob>();
  return {"copies", "Write copies of a layout side by side as GDSII, each with its own names and slightly wider shapes",
          join_options(job->files(), {{"--copies", "N", "How many", &job->copies}}), [job] {
            write_gds(distinct_copies(job->read(), job->copies), job->output);
            return 0;
          }};
}

Command edit_command() {
  const auto job = std::make_shared<RewriteJob>();
  const auto run = [job] {
    Layout layout = job->read();
    for (const std::string& line : edit_at_random(layout, layout.top_cells.front(), job->seed, job->edits)) {
      fmt::print("{}\n", line);
    }
    write_gds(layout, job->output);
    return 0;
  };
  return {"edit", "Write a layout as GDSII after some random edits, and list them",
          join_options(job->files(), {{"--seed", "N", "The same seed gives the same edits", &job->seed},
                                      {"--edits", "N", "How many", &job->edits}}),
          run};
}

}  // namespace diecast
