#include <fmt/core.h>

#include <array>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "layout/text.h"
#include "server/base/arguments.h"
#include "server/chip/open_chip.h"

namespace diecast {
namespace {

using Json = nlohmann::ordered_json;

struct InfoJob {
  ChipOptions chip_options;
  bool json = false;
  std::unique_ptr<const Chip> chip;  ///< Kept here so that the process ends without taking it apart.
};

struct LayerFacts {
  uint32_t layer;
  uint32_t datatype;
  std::string name;
  uint64_t shapes;
};

std::vector<LayerFacts> layer_facts(const Chip& chip) {
  const std::vector<Layer>& layers = chip.layout.layers;
  const auto counts = chip.top ? flattened_shape_counts(chip.layout, *chip.top) : std::vector<uint64_t>(layers.size());
  std::vector<LayerFacts> facts;
  facts.reserve(layers.size());
  for (size_t i = 0; i < layers.size(); ++i) facts.push_back({layers[i].layer, layers[i].datatype, "", counts[i]});
  for (const SheetRow& row : chip.sheet.rows) {
    if (row.paint) facts[row.paint->layer].name = displayable(row.name);
  }
  return facts;
}

std::optional<std::array<double, 4>> bounds_um(const Chip& chip) {
  if (!chip.top || chip.layout.cells[*chip.top].bounds.empty()) return std::nullopt;
  const Box& box = chip.layout.cells[*chip.top].bounds;
  const auto to_um = [&](int64_t dbu) { return tidy(static_cast<double>(dbu) * chip.layout.dbu_um); };
  return {{to_um(box.x0), to_um(box.y0), to_um(box.x1), to_um(box.y1)}};
}

Json stack_json(const Technology& technology) {
  Json slabs = Json::array();
  for (const Slab& slab : technology.stack.slabs) {
    slabs.push_back({{"name", slab.name},
                     {"layers", slab.layers.text()},
                     {"bottom_um", slab.bottom_um},
                     {"thickness_um", slab.thickness_um}});
  }
  return {{"origin", technology.stack_origin}, {"nominal", technology.stack.nominal}, {"slabs", std::move(slabs)}};
}

void print_json(const Chip& chip) {
  const Layout& layout = chip.layout;
  const auto bounds = bounds_um(chip);
  Json info = {{"dbu_um", tidy(layout.dbu_um)},
               {"top_cells", Json::array()},
               {"top", chip.top ? Json(displayable(layout.cells[*chip.top].name)) : Json()},
               {"bbox_um", bounds ? Json(*bounds) : Json()},
               {"cells", layout.cells.size()},
               {"styles", chip.sheet.origin},
               {"stack", stack_json(*chip.technology)},
               {"connectivity", chip.technology->connectivity_origin},
               {"layers", Json::array()},
               {"warnings", chip.warnings()}};
  for (const CellIndex cell : layout.top_cells) info["top_cells"].push_back(displayable(layout.cells[cell].name));
  for (const auto& [layer, datatype, name, shapes] : layer_facts(chip)) {
    info["layers"].push_back({{"layer", layer}, {"datatype", datatype}, {"name", name}, {"shapes", shapes}});
  }
  fmt::print("{}\n", info.dump(2, ' ', true, Json::error_handler_t::replace));
}

void print_text(const Chip& chip) {
  const Layout& layout = chip.layout;
  const auto print_row = [](std::string_view label, const std::string& value) {
    fmt::print("{:<11}{}\n", label, displayable(value));
  };
  print_row("File", chip.name);
  print_row("Unit", fmt::format("{} um", tidy(layout.dbu_um)));
  print_row("Cells", std::to_string(layout.cells.size()));
  print_row("Top cell", chip.top ? layout.cells[*chip.top].name : "none: empty layout");
  for (const CellIndex cell : layout.top_cells) {
    if (cell != chip.top) print_row("Other top", layout.cells[cell].name);
  }
  if (const auto bounds = bounds_um(chip)) {
    const auto [x0, y0, x1, y1] = *bounds;
    print_row("Bounds", fmt::format("{},{},{},{} ({:.10g} x {:.10g} um)", x0, y0, x1, y1, x1 - x0, y1 - y0));
  }
  if (!chip.sheet.origin.empty()) print_row("Styles", chip.sheet.origin);
  const Technology& technology = *chip.technology;
  print_row("Heights", technology.stack.nominal ? "nominal" : technology.stack_origin);
  if (!technology.connectivity.empty()) print_row("Nets by", technology.connectivity_origin);
  for (const std::string& warning : chip.warnings()) print_row("Warning", warning);

  if (!layout.layers.empty()) fmt::print("\n{:<11}{:>18}  {}\n", "Layer", "Flattened shapes", "Name");
  for (const auto& [layer, datatype, name, shapes] : layer_facts(chip)) {
    const std::string numbers = fmt::format("{}/{}", layer, datatype);
    const bool saturated = shapes == std::numeric_limits<uint64_t>::max();
    fmt::print("{:<11}{:>18}{}\n", numbers, saturated ? "over 1.8e19" : std::to_string(shapes),
               name.empty() ? "" : "  " + name);
  }
}

int info(InfoJob& job) {
  job.chip = read_chip(job.chip_options);
  (job.json ? print_json : print_text)(*job.chip);
  return 0;
}

}  // namespace

Command info_command() {
  const auto job = std::make_shared<InfoJob>();
  return {"info", "Print a layout's unit, top cells, bounds, layers and warnings",
          join_options({{"--json", "", "Print JSON", &job->json}}, reading_options(job->chip_options, true)),
          [job] { return info(*job); }};
}

}  // namespace diecast
