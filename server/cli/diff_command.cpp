#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "layout/markers/lyrdb_writer.h"
#include "layout/text.h"
#include "server/base/arguments.h"
#include "server/base/terminal.h"
#include "server/chip/open_chip.h"
#include "server/chip/view_arguments.h"
#include "server/cli/diff_printing.h"

namespace diecast {
namespace {

struct DiffJob {
  std::array<std::string, 2> files;
  std::array<std::string, 2> tops;
  ChipOptions chip_options;
  std::string offset;
  std::string orientation;
  std::string layers;
  std::string allowed;
  std::string within;
  std::string tolerance;
  std::string output;
  bool json = false;
  bool fail_on_labels = false;
  diff::Options options;
  std::array<std::unique_ptr<const Chip>, 2> chips;  ///< Kept here so that the process ends without taking them apart.

  [[nodiscard]] const Layout& layout(size_t side) const { return chips[side]->layout; }
};

/// KLayout's names, and then OpenAccess's, in the order of `Layout::transforms`.
TransformIndex parse_orientation(const std::string& text) {
  constexpr auto kNames = std::to_array<std::string_view>({"r0", "r90", "r180", "r270", "m0", "m45", "m90", "m135",
                                                           "r0", "r90", "r180", "r270", "mx", "mxr90", "my", "myr90"});
  const auto* const found = std::ranges::find(kNames, lower_case(text));
  if (found != kNames.end()) return (found - kNames.begin()) % 8;
  throw InputError(fmt::format(
      "--orientation takes r0, r90, r180, r270, m0, m45, m90, m135, MX, MXR90, MY or MYR90, not {}", in_quotes(text)));
}

/// Finds the slips in the arguments before any file is read.
void parse_arguments(DiffJob& job) {
  if (!job.offset.empty()) {
    std::tie(job.options.offset_um.x, job.options.offset_um.y) = parse_point_um("--offset", job.offset);
  }
  if (!job.tolerance.empty()) job.options.tolerance_um = parse_length_um("--tolerance", job.tolerance);
  if (!job.orientation.empty()) job.options.orientation = parse_orientation(job.orientation);
  job.within = lower_case(job.within);
  if (!job.within.empty() && job.within != "a" && job.within != "b") {
    const Window box = parse_box_um(job.within, "--within");
    job.options.within_um = {box.x0, box.y0, box.x1, box.y1};
  }
  for (std::string& top : job.tops) {
    if (top.empty()) top = job.chip_options.top;
  }
  if (job.output.empty()) {
    job.options.max_markers = 0;
  } else {
    check_output_file(job.output, "a KLayout marker database", {".lyrdb"});
  }
  std::error_code ignored;
  for (const std::string& file : job.files) {
    if (file.empty()) throw InputError("the name of a layout is empty");
    if (std::filesystem::equivalent(file, job.output, ignored)) throw InputError(job.output + " is one of the layouts");
  }
}

void read_both(DiffJob& job) {
  for (const size_t side : {0, 1}) {
    ChipOptions options = job.chip_options;
    options.file = job.files[side];
    options.top.clear();
    job.chips[side] = read_chip(options);
    for (const std::string& warning : job.layout(side).warnings) {
      spdlog::warn("{}: {}", displayable(options.file), warning);
    }
  }
}

/// Those of B go before those of A.
std::map<diff::LayerNumber, std::string> name_layers(const DiffJob& job) {
  std::map<diff::LayerNumber, std::string> names;
  for (const auto& chip : job.chips) {
    for (const SheetRow& row : chip->sheet.rows) {
      if (!row.paint) continue;
      const Layer& layer = chip->layout.layers[row.paint->layer];
      names[{layer.layer, layer.datatype}] = displayable(row.name);
    }
  }
  return names;
}

/// One that neither layout has may be a slip, so it gets a note.
std::set<diff::LayerNumber> listed_layers(const DiffJob& job, const char* option, const std::string& list,
                                          DiffReport& report) {
  std::set<diff::LayerNumber> listed;
  for (const LayerPattern& pattern : parse_layers(list, option)) {
    bool found = false;
    for (const auto& chip : job.chips) {
      for (const LayerIndex index : layers_matching(*chip, pattern)) {
        listed.insert({chip->layout.layers[index].layer, chip->layout.layers[index].datatype});
        found = true;
      }
    }
    if (found) continue;
    report.found.notes.push_back("Neither layout has layer " + displayable(pattern.spelling) +
                                 (pattern.is_name ? ". diecast info lists the names; put commas between them" : ""));
  }
  return listed;
}

query::Area bounds_um(const Layout& layout, CellIndex cell, const query::Affine& pose_um) {
  if (layout.cells[cell].bounds.empty()) {
    throw InputError(fmt::format("--within: cell {} draws nothing", in_quotes(layout.cells[cell].name)));
  }
  return pose_um.after({{layout.dbu_um, 0, 0, layout.dbu_um}})(query::Area::of(layout.cells[cell].bounds));
}

/// With `strict`, no layer is allowed to differ.
bool passes(const DiffJob& job, const DiffReport& report, const diff::Comparison& found, bool strict) {
  const auto is_allowed = [&](const auto& change) { return !strict && report.allows(change.layer); };
  return std::ranges::all_of(found.layers, is_allowed) &&
         !(job.fail_on_labels && (found.more_labels || !std::ranges::all_of(found.labels, is_allowed)));
}

/// A library must not pass as unchanged because its largest cell is. A layout with one top cell is no library, and may
/// well have been saved without the other's spare cells.
void check_other_tops(const DiffJob& job, DiffReport& report) {
  diff::Options options = job.options;
  options.max_markers = 0;
  const bool libraries = job.layout(0).top_cells.size() > 1 && job.layout(1).top_cells.size() > 1;
  for (const std::string& name : report.found.other_tops) {
    if (!report.passed) return;
    const std::optional<CellIndex> a = job.layout(0).find_cell(name);
    const std::optional<CellIndex> b = job.layout(1).find_cell(name);
    bool same = !libraries;
    report.passed = same;
    if (a && b) {
      const diff::Comparison found = diff::compare(job.chips[0]->index(), job.chips[1]->index(), {*a, *b}, options);
      same = passes(job, report, found, true);
      report.passed = passes(job, report, found, false);
    }
    if (!same) report.found.notes.push_back(fmt::format("Top cell {} differs", in_quotes(name)));
    report.same = report.same && same;
  }
}

DiffReport compare_files(DiffJob& job) {
  const diff::Tops tops = diff::corresponding_tops(job.layout(0), job.tops[0], job.layout(1), job.tops[1]);
  DiffReport report{.files = job.files,
                    .tops = {job.layout(0).cells[tops.a].name, job.layout(1).cells[tops.b].name},
                    .tolerance_um = job.options.tolerance_um,
                    .layer_names = name_layers(job)};
  if (!job.layers.empty()) {
    std::ranges::copy(listed_layers(job, "--layers", job.layers, report), std::back_inserter(job.options.layers));
    if (job.options.layers.empty()) {
      throw InputError(fmt::format("--layers {}: neither layout has any of these", displayable(job.layers)));
    }
  }
  if (!job.allowed.empty()) report.allowed = listed_layers(job, "--allow", job.allowed, report);
  const query::Affine pose_um{job.chips[0]->index().matrix(job.options.orientation), job.options.offset_um};
  if (job.within == "a") job.options.within_um = bounds_um(job.layout(0), tops.a, pose_um);
  if (job.within == "b") job.options.within_um = bounds_um(job.layout(1), tops.b, {});
  ProgressLine line;
  diff::Options options = job.options;
  options.progress = [&](std::string_view stage, double fraction) { line.show(stage, fraction); };
  diff::Comparison& found = report.found;
  const std::vector<std::string> notes = std::move(found.notes);
  found = diff::compare(job.chips[0]->index(), job.chips[1]->index(), tops, options);
  found.notes.insert(found.notes.end(), notes.begin(), notes.end());
  report.same = passes(job, report, found, true);
  report.passed = passes(job, report, found, false);

  if (job.tops[0].empty() && job.tops[1].empty() && !found.other_tops.empty()) {
    found.notes.push_back("Other top cells are not identical, or are in only one layout: " +
                          diff::list_names(found.other_tops) + ". --top compares one");
    check_other_tops(job, report);
  }
  return report;
}

int run(DiffJob& job) {
  parse_arguments(job);
  read_both(job);
  DiffReport report = compare_files(job);
  if (!job.output.empty()) {
    MarkerSet& markers = report.found.markers;
    markers.original_file = job.files[1];
    write_output_file(job.output, write_lyrdb(markers));
    for (const std::string& warning : markers.warnings) spdlog::warn("{}", warning);
  }
  (job.json ? print_diff_json : print_diff_text)(report);
  return report.passed ? 0 : 1;
}

}  // namespace

Command diff_command() {
  const auto job = std::make_shared<DiffJob>();
  std::vector<Option> reading = reading_options(job->chip_options, true);
  std::erase_if(reading, [](const Option& option) {
    return std::set<std::string>{"file", "--top", "--stack", "--lyt"}.contains(option.spelling);
  });
  return {
      "diff", "Compare what two layouts draw, layer by layer. Exits with 0 if it is the same, and 1 if not",
      join_options({{"a", "A", "The old layout", job->files.data(), true},
                    {"b", "B", "The new layout. Positions are in its top cell", &job->files[1], true},
                    {"--json", "", "Print JSON", &job->json},
                    {"-o,--output", "OUT.lyrdb", "Write a marker for each difference", &job->output},
                    {"--tolerance", "UM", "Drop differences that are no wider than this", &job->tolerance},
                    {"--layers", "LIST", "Compare only these, such as 68/20,69/*,met3", &job->layers},
                    {"--allow", "LIST", "Exit with 0 if only these layers differ", &job->allowed},
                    {"--top", "CELL", "The cell to compare, in both layouts", &job->chip_options.top},
                    {"--top-a", "CELL", "The cell of A to compare", job->tops.data()},
                    {"--top-b", "CELL", "The cell of B to compare", &job->tops[1]},
                    {"--offset", "X,Y", "Move A by this much first: where its origin lies in B", &job->offset},
                    {"--orientation", "NAME", "Turn A about its origin first, such as r90 or MX", &job->orientation},
                    {"--within", "AREA", "Compare only inside x0,y0,x1,y1, or the bounds of a or of b", &job->within},
                    {"--fail-on-labels", "", "Exit with 1 if only labels differ, too", &job->fail_on_labels},
                    {"--max-pieces", "N", "Refuse differences that take more rectangles", &job->options.max_pieces},
                    {"--max-shapes", "N", "Refuse to compare more shapes one by one", &job->options.max_flat_shapes}},
                   reading),
      [job] { return run(*job); }};
}

}  // namespace diecast
