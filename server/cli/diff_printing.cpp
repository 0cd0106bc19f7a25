#include "server/cli/diff_printing.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "layout/text.h"
#include "server/base/arguments.h"

namespace diecast {
namespace {

using diff::CellChange;
using Json = nlohmann::ordered_json;

constexpr size_t kMostLines = 12;

const char* word_for(CellChange::Kind kind) {
  return std::array{"changed", "added", "removed", "renamed"}.at(static_cast<size_t>(kind));
}

std::vector<std::string> aspects_of(const CellChange& cell) {
  std::vector<std::string> aspects;
  if (cell.shapes) aspects.emplace_back("shapes");
  if (cell.placements) aspects.emplace_back("placements");
  if (cell.labels) aspects.emplace_back("labels");
  return aspects;
}

std::string name_of(const DiffReport& report, const Layer& layer) {
  const auto found = report.layer_names.find({layer.layer, layer.datatype});
  return found == report.layer_names.end() ? displayable(layer.name) : found->second;
}

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void print_layers(const DiffReport& report) {
  const auto print_row = [](const auto&... columns) {
    fmt::print(fmt::runtime("{:<10}{:>10}{:>15}{:>15}  {:<14}  {}\n"), columns...);
  };
  fmt::print("\n");
  print_row("Layer", "Regions", "Added um2", "Removed um2", "Name", "Within (um)");
  for (const auto& [layer, added_um2, removed_um2, regions, box] : report.found.layers) {
    print_row(fmt::format("{}/{}", layer.layer, layer.datatype), regions, fmt::format("{:.9g}", added_um2),
              fmt::format("{:.9g}", removed_um2), name_of(report, layer),
              fmt::format("{:.9g},{:.9g},{:.9g},{:.9g}", box.x0, box.y0, box.x1, box.y1));
  }
}

template <class Item, class Line>
void print_list(std::string_view title, const std::vector<Item>& items, bool endless, const Line& line_of) {
  if (items.empty() && !endless) return;
  fmt::print("\n{}\n", title);
  for (size_t i = 0; i < std::min(items.size(), kMostLines); ++i) fmt::print("  {}\n", line_of(items[i]));
  if (endless) {
    fmt::print("  and perhaps more: too many to go through\n");
  } else if (items.size() > kMostLines) {
    fmt::print("  and {} more, which --json lists\n", items.size() - kMostLines);
  }
}

std::string verdict_of(const DiffReport& report) {
  const diff::Comparison& found = report.found;
  if (found.same()) {
    const std::string wider =
        report.tolerance_um > 0 ? fmt::format(" wider than {} um", tidy(report.tolerance_um)) : "";
    return report.passed ? fmt::format("Same: no difference{} in what is drawn", wider)
                         : "Different, though these two cells draw the same";
  }
  uint64_t regions = 0;
  std::vector<std::string> forbidden;
  for (const diff::LayerChange& change : found.layers) {
    regions += change.regions;
    if (report.allows(change.layer)) continue;
    const std::string number = fmt::format("{}/{}", change.layer.layer, change.layer.datatype);
    const std::string name = name_of(report, change.layer);
    forbidden.push_back(name.empty() || name == number ? number : fmt::format("{} ({})", name, number));
  }
  const std::string extent = fmt::format("{} on {}", counted(regions, "region"), counted(found.layers.size(), "layer"));
  if (report.passed) return fmt::format("Passed: {}, and nothing outside --allow", extent);
  if (!report.allowed) return "Different: " + extent;
  if (forbidden.empty()) return "Failed, though these two cells draw the same outside --allow";
  return fmt::format("Failed: {}. Not allowed: {}", extent, fmt::join(forbidden, ", "));
}

}  // namespace

void print_diff_text(const DiffReport& report) {
  const diff::Comparison& found = report.found;
  for (const size_t side : {0, 1}) {
    fmt::print("{}  {}, cell {}\n", "AB"[side], displayable(report.files[side]), displayable(report.tops[side]));
  }
  if (!found.same()) print_layers(report);
  print_list("Cells", found.cells, false, [](const CellChange& cell) {
    std::string line = fmt::format("{:<9}{}", word_for(cell.kind), displayable(cell.name));
    if (!cell.old_name.empty()) line += ", was " + displayable(cell.old_name);
    if (cell.kind == CellChange::Kind::kChanged) line += fmt::format(": {}", fmt::join(aspects_of(cell), ", "));
    return cell.copies > 1 ? fmt::format("{} (placed {:.0f} times)", line, cell.copies) : line;
  });
  print_list("Labels", found.labels, found.more_labels, [](const diff::LabelChange& label) {
    return fmt::format("{:<9}{} on {}/{} at {},{}", label.added ? "added" : "removed", in_quotes(label.text),
                       label.layer.layer, label.layer.datatype, tidy(label.at_um.x), tidy(label.at_um.y));
  });
  fmt::print("\n");
  for (const std::string& note : found.notes) fmt::print("{}\n", note);
  fmt::print("{}\n", verdict_of(report));
}

void print_diff_json(const DiffReport& report) {
  const diff::Comparison& found = report.found;
  Json json = {{"same", report.same},
               {"passed", report.passed},
               {"top_a", displayable(report.tops[0])},
               {"top_b", displayable(report.tops[1])},
               {"layers", Json::array()},
               {"cells", Json::array()},
               {"labels", Json::array()},
               {"labels_complete", !found.more_labels},
               {"notes", found.notes}};
  for (const diff::LayerChange& change : found.layers) {
    const query::Area& box = change.bounds_um;
    json["layers"].push_back({{"layer", change.layer.layer},
                              {"datatype", change.layer.datatype},
                              {"name", name_of(report, change.layer)},
                              {"allowed", report.allows(change.layer)},
                              {"area_um2", tidy(change.area_um2())},
                              {"regions", change.regions},
                              {"added_um2", tidy(change.added_um2)},
                              {"removed_um2", tidy(change.removed_um2)},
                              {"bbox_um", {tidy(box.x0), tidy(box.y0), tidy(box.x1), tidy(box.y1)}}});
  }
  for (const CellChange& cell : found.cells) {
    Json entry = {{"name", displayable(cell.name)}, {"change", word_for(cell.kind)}, {"copies", cell.copies}};
    if (cell.copies < 0x1p53) entry["copies"] = static_cast<uint64_t>(cell.copies);
    if (cell.kind == CellChange::Kind::kChanged) entry["in"] = aspects_of(cell);
    if (!cell.old_name.empty()) entry["old_name"] = displayable(cell.old_name);
    json["cells"].push_back(std::move(entry));
  }
  for (const auto& [added, layer, text, at_um] : found.labels) {
    json["labels"].push_back({{"text", displayable(text)},
                              {"change", added ? "added" : "removed"},
                              {"layer", layer.layer},
                              {"datatype", layer.datatype},
                              {"at_um", {tidy(at_um.x), tidy(at_um.y)}}});
  }
  fmt::print("{}\n", json.dump(2, ' ', true));
}

}  // namespace diecast
