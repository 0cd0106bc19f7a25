#include "layout/diff/diff.h"

#include <fmt/core.h>

#include "layout/diff/cell_changes.h"
#include "layout/diff/mosaic.h"
#include "layout/diff/report.h"
#include "layout/text.h"

namespace diecast::diff {
namespace {

constexpr uint64_t kMostLabelsRead = 20'000'000;

Xy offset_on(const Grid& grid, Xy offset_um) {
  const Xy offset{grid.from_um(offset_um.x), grid.from_um(offset_um.y)};
  if (!(query::length(offset) < 0x1p40)) throw InputError("the offset is too large");
  if (offset != Xy{std::round(offset.x), std::round(offset.y)}) {
    throw InputError(fmt::format("the offset {},{} is not a multiple of the layouts' grid, {:.10g} um", offset_um.x,
                                 offset_um.y, 1 / grid.units_per_um));
  }
  return offset;
}

/// Likely slips, for when the layouts differ.
std::vector<std::string> hints_for(const Grid& grid, const Digests& digests, Tops tops, const Affine& pose) {
  std::vector<std::string> hints;
  const auto bounds = [&](size_t side, CellIndex top) {
    return grid.sides[side].scaled(Area::of(grid.sides[side].layout.cells[top].bounds));
  };
  const Xy offset = pose.shift;
  const Area a = bounds(0, tops.a).empty() ? Area() : Affine{pose.matrix}(bounds(0, tops.a));
  const Area b = bounds(1, tops.b);
  const Xy shift{b.x0 - a.x0, b.y0 - a.y0};
  if (!a.empty() && !b.empty() && a.moved(shift) == b && shift != offset) {
    const Xy um = grid.to_um(shift);
    hints.push_back(
        fmt::format("B has the bounds of A, moved. To line them up, use --offset {:.12g},{:.12g}", um.x, um.y));
  }
  const std::string& name_a = grid.sides[0].layout.cells[tops.a].name;
  const std::string& name_b = grid.sides[1].layout.cells[tops.b].name;
  if (name_a == name_b) return hints;
  if (digests[0][tops.a].namesake != kNone && offset == Xy{}) {
    hints.push_back(fmt::format("B has a cell {} too. To compare just that, use --top-b", in_quotes(name_a)));
  } else if (digests[1][tops.b].namesake != kNone && offset == Xy{}) {
    hints.push_back(fmt::format("A has a cell {} too. To compare just that, use --top-a", in_quotes(name_b)));
  } else if (hints.empty() && a.moved(offset) != b) {
    hints.push_back(fmt::format("The top cells, {} and {}, differ in name and size. --top-a and --top-b choose others",
                                in_quotes(name_a), in_quotes(name_b)));
  }
  return hints;
}

[[noreturn]] void refuse(Outcome outcome, const Options& options, const std::vector<std::string>& hints) {
  std::string message;
  std::string advice = ". Compare fewer layers (--layers), one cell (--top) or one area (--within)";
  if (outcome == Outcome::kTooManyPieces) {
    advice += ", or raise --max-pieces";
    message = fmt::format("the layouts differ in more than {} pieces, too many to list", options.max_pieces);
  } else if (outcome == Outcome::kTooManyFigures) {
    advice += ", or raise --max-shapes";
    message = fmt::format("the layouts have too little in common: over {} shapes would have to be compared one by one",
                          options.max_flat_shapes);
  } else {
    message = "the layouts may differ more than 2^31 grid units from the origin, which is too far";
  }
  for (const std::string& hint : hints) message += ". " + hint;
  throw TooLarge(message + advice);
}

/// Below a magnified or any-angle placement, rounding the vertices leaves slivers between two ways to cut one shape.
/// A layer on which nothing differs before rounding is therefore the same.
void drop_rounding_errors(const FlatJob& job, std::map<Channel, Mosaic>& channels) {
  Grid exact = job.grid;
  for (Side& side : exact.sides) side.rounds = false;
  std::erase_if(channels, [&](const auto& entry) {
    Suspects suspects;
    for (const auto& [findings, places] : entry.second) {
      if (places.size() == 1) suspects.add(entry.first, findings);
      const Area box = findings.bounds();
      for (size_t i = 0; places.size() > 1 && i < places.size(); ++i) suspects.add(entry.first, box.moved(places[i]));
    }
    const FlatJob again{exact, job.cells, job.within, 0, 0, job.max_figures, job.stop};
    return compare_shapes(again, suspects).outcome == Outcome::kComplete;
  });
}

void report_labels(const Grid& grid, const FlatResult& found, size_t most, Comparison& comparison) {
  for (const auto& [channel, findings] : found.channels) {
    for (const auto& [added, text, at] : findings.labels) {
      comparison.labels.push_back({added, number_of(grid.layers[channel / 2]), text->text, grid.to_um(at)});
    }
  }
  std::ranges::sort(comparison.labels, {}, [](const LabelChange& label) {
    return std::tie(label.layer, label.text, label.added, label.at_um.y, label.at_um.x);
  });
  comparison.more_labels = found.outcome != Outcome::kComplete;
  if (comparison.labels.size() > most) comparison.labels.resize(most);
}

}  // namespace

Comparison compare(const LayoutIndex& a, const LayoutIndex& b, Tops tops, const Options& options) {
  const auto announce = [&](std::string_view stage, double fraction) {
    if (options.progress) options.progress(stage, fraction);
  };
  const Grid grid(a, b, options.layers);
  if (!(options.tolerance_um >= 0 && options.tolerance_um * grid.units_per_um < 0x1p28)) {
    throw InputError("the tolerance must be a length of 0 or more, and smaller than a chip");
  }
  const Affine pose{a.matrix(options.orientation), offset_on(grid, options.offset_um)};
  FlatJob job{.grid = grid,
              .cells = {Posed{tops.a, pose}, Posed{tops.b}},
              .within = options.within_um ? grid.from_um(*options.within_um) : kEverywhere,
              .tolerance = grid.from_um(options.tolerance_um),
              .max_pieces = options.max_pieces,
              .max_figures = options.max_flat_shapes,
              .stop = options.stop,
              .progress = [&](double fraction) { announce("Comparing shapes", fraction); }};

  announce("Matching cells", 0);
  const Digests digests = digest_cells(grid, tops, options.stop);
  announce("Matching cells", 0.5);
  Matcher matcher(grid, digests, options.stop);
  const bool in_place = pose.shift == Xy{} && options.orientation == 0;
  const bool identical = in_place && digests[0][tops.a].content == digests[1][tops.b].content;
  const Suspects suspects = identical ? Suspects() : matcher.suspects_of(job.cells, job.within);

  const std::vector<std::string> hints = hints_for(grid, digests, tops, pose);
  if (!options.within_um && suspects.shape_count() > static_cast<double>(options.max_flat_shapes)) {
    refuse(Outcome::kTooManyFigures, options, hints);
  }
  announce("Comparing shapes", 0);
  Mosaics shapes = compare_in_windows(job, matcher, suspects);
  if (shapes.outcome != Outcome::kComplete) refuse(shapes.outcome, options, hints);
  if (!digests[0][tops.a].on_grid || !digests[1][tops.b].on_grid) drop_rounding_errors(job, shapes.channels);

  Comparison comparison;
  job.max_pieces = options.max_labels;
  job.max_figures = kMostLabelsRead;
  job.progress = [&](double fraction) { announce("Comparing labels", fraction); };
  report_labels(grid, compare_labels(job, suspects), options.max_labels, comparison);
  report_shapes(grid, b.layout.cells[tops.b].name, std::move(shapes.channels), options, comparison);
  comparison.cells = changed_cells(grid, tops, matcher);
  comparison.other_tops = unmatched_tops(grid, digests, tops);
  if (!comparison.same() && !options.within_um) comparison.notes = hints;
  return comparison;
}

}  // namespace diecast::diff
