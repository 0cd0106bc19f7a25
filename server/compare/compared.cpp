#include "server/compare/compared.h"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <ranges>
#include <set>

#include "layout/markers/place_markers.h"
#include "layout/text.h"
#include "server/base/call_error.h"
#include "server/queries/wire_box.h"

namespace diecast {
namespace {

using query::Area;

constexpr size_t kMaxListed = 2000;
constexpr size_t kMaxNameBytes = 1000;

std::string shown_name(std::string_view bytes) {
  return displayable(bytes.substr(0, kMaxNameBytes));
}

/// Empty if the chip has none for it.
std::string layer_name(const Chip& chip, const Layer& wanted) {
  for (const SheetRow& row : chip.sheet.rows) {
    if (!row.paint) continue;
    const Layer& layer = chip.layout.layers[row.paint->layer];
    if (layer.layer == wanted.layer && layer.datatype == wanted.datatype) return row.name;
  }
  return "";
}

Area bounds_in_b(const Compared& compared) {
  const Layout& layout = compared.a->layout;
  const Area dbu = Area::of(layout.cells[compared.tops.a].bounds);
  if (dbu.empty()) return dbu;
  const double unit = layout.dbu_um;
  return Area{dbu.x0 * unit, dbu.y0 * unit, dbu.x1 * unit, dbu.y1 * unit}.moved(compared.offset_um);
}

diff::Options options_of(const wire::Comparison& wanted, const Compared& compared, const CompareWork& work) {
  // With their scene, and with their catalog and map.
  constexpr uint64_t kPieceBytes = 160;
  constexpr uint64_t kMarkerBytes = 1000;
  diff::Options options{.offset_um = compared.offset_um, .tolerance_um = wanted.tolerance_um()};
  for (const wire::LayerId& id : wanted.layers()) options.layers.push_back({id.layer(), id.datatype()});
  const wire::BoxUm& box = wanted.within();
  if (wanted.has_within()) options.within_um = {box.x0(), box.y0(), box.x1(), box.y1()};
  if (wanted.within_a()) {
    options.within_um = options.within_um.value_or(bounds_in_b(compared)).within(bounds_in_b(compared));
    if (!options.within_um->has_inside())
      throw InputError("side A draws nothing there, so there is nothing to compare");
  }
  options.max_pieces = std::min(options.max_pieces, work.max_bytes / kPieceBytes);
  options.max_markers = std::min(options.max_markers, work.max_bytes / kMarkerBytes);
  options.max_labels = kMaxListed;
  options.progress = work.progress;
  options.stop = work.stop;
  return options;
}

diff::Comparison differences(const Compared& compared, const Chip& b, const diff::Options& options) {
  try {
    return diff::compare(compared.a->index(), b.index(), compared.tops, options);
  } catch (const diff::TooLarge& error) {
    if (options.max_pieces == diff::Options().max_pieces) throw;
    throw diff::TooLarge(boost::replace_first_copy(std::string(error.what()), "raise --max-pieces",
                                                   "give the server more memory (--max-memory)"));
  }
}

void describe_cells_and_labels(const diff::Comparison& found, wire::ComparisonResult& result) {
  result.set_cell_count(found.cells.size());
  for (const diff::CellChange& change : found.cells | std::views::take(kMaxListed)) {
    wire::CellDifference& cell = *result.add_cells();
    cell.set_kind(static_cast<wire::CellDifference::Kind>(change.kind));
    cell.set_name(shown_name(change.name));
    cell.set_old_name(shown_name(change.old_name));
    cell.set_shapes(change.shapes);
    cell.set_placements(change.placements);
    cell.set_labels(change.labels);
    cell.set_copies(change.copies);
  }
  result.set_more_labels(found.more_labels || found.labels.size() > kMaxListed);
  for (const diff::LabelChange& change : found.labels | std::views::take(kMaxListed)) {
    wire::LabelDifference& label = *result.add_labels();
    label.set_added(change.added);
    label.mutable_layer()->set_layer(change.layer.layer);
    label.mutable_layer()->set_datatype(change.layer.datatype);
    label.set_text(shown_name(change.text));
    label.mutable_at()->set_x(change.at_um.x);
    label.mutable_at()->set_y(change.at_um.y);
  }
}

void describe_layers(const diff::Comparison& found, const Chip& a, const Chip& b, wire::ComparisonResult& result) {
  for (const diff::LayerChange& change : found.layers) {
    wire::LayerDifference& layer = *result.add_layers();
    layer.mutable_id()->set_layer(change.layer.layer);
    layer.mutable_id()->set_datatype(change.layer.datatype);
    layer.set_name(layer_name(b, change.layer));
    if (layer.name().empty()) layer.set_name(layer_name(a, change.layer));
    layer.set_added_um2(change.added_um2);
    layer.set_removed_um2(change.removed_um2);
    layer.set_regions(static_cast<double>(change.regions));
    *layer.mutable_bounds() = wire_box(change.bounds_um);
  }
}

/// The set has a rule for each layer of `result`, in the same order.
std::shared_ptr<const MarkerFile> marker_file_of(MarkerSet set, const Layout& layout, const wire::Comparison& wanted,
                                                 const std::string& name_a, wire::ComparisonResult& result) {
  const auto of_layer = [](const auto& rule) { return rule.parent == kNone; };
  int at = 0;
  for (MarkerRule& rule : set.rules | std::views::filter(of_layer)) rule.description = result.layers(at++).name();
  // A waiver holds for the same difference from the same side, whatever the options, and is told to nobody else.
  const auto catalog = std::make_shared<const MarkerCatalog>(std::move(set), key_of_text(wanted.other()));
  at = 0;
  for (const MarkerBranch& branch : catalog->branches() | std::views::filter(of_layer)) {
    result.mutable_layers(at++)->set_marker_key(branch.key);
  }
  result.set_marker_set(key_of_text(wanted.SerializeAsString()) | 1);
  return std::make_shared<const MarkerFile>(MarkerFile{.id = result.marker_set(),
                                                       .name = "Differences: " + name_a,
                                                       .catalog = catalog,
                                                       .comparison_map = place_markers(catalog->set(), layout, true)});
}

std::shared_ptr<const Layout> unless_blank(const std::shared_ptr<const Layout>& annex) {
  return annex && !annex->top_cells.empty() && !annex->cells[annex->top_cells.front()].bounds.empty() ? annex : nullptr;
}

}  // namespace

std::string for_the_page(std::string text) {
  constexpr auto kWordings = std::to_array<std::pair<const char*, const char*>>({
      {" (--layers)", ""},
      {" (--top)", ""},
      {" (--within)", ""},
      {"raise --max-pieces", "use diecast diff with a higher limit"},
      {"raise --max-shapes", "use diecast diff with a higher limit"},
      {"(--top-a, --top-b)", "in the settings"},
      {"use --offset", "set A's origin to"},
      {"use --top-a", "make it A's top cell"},
      {"use --top-b", "make it B's top cell"},
      {"--top-a and --top-b choose", "The settings choose"},
  });
  for (const auto& [option, words] : kWordings) boost::replace_all(text, option, words);
  return text.ends_with('.') ? text : text + '.';
}

wire::Comparison checked_comparison(const wire::Comparison& wanted) {
  constexpr double kFarthestUm = 1e9;
  const wire::BoxUm& box = wanted.within();
  const std::array lengths = {wanted.offset().x(), wanted.offset().y(), box.x0(), box.y0(), box.x1(), box.y1()};
  if (!std::ranges::all_of(lengths, [](double um) { return std::abs(um) <= kFarthestUm; }) ||
      (wanted.has_within() && !(box.x0() < box.x1() && box.y0() < box.y1()))) {
    throw CallError(CallError::kInvalid, "The offset or the area to compare is out of range.");
  }
  if (!(wanted.tolerance_um() >= 0 && wanted.tolerance_um() <= kFarthestUm)) {
    throw CallError(CallError::kInvalid, "The tolerance must be a length of 0 or more.");
  }
  wire::Comparison checked;
  checked.set_other(wanted.other());
  checked.set_top_a(wanted.top_a());
  checked.set_top_b(wanted.top_b());
  checked.mutable_offset()->set_x(wanted.offset().x());
  checked.mutable_offset()->set_y(wanted.offset().y());
  checked.set_tolerance_um(wanted.tolerance_um());
  checked.set_within_a(wanted.within_a());
  if (wanted.has_within()) *checked.mutable_within() = box;
  std::set<diff::LayerNumber> layers;
  for (const wire::LayerId& id : wanted.layers()) layers.insert({id.layer(), id.datatype()});
  for (const diff::LayerNumber& number : layers) {
    wire::LayerId& id = *checked.add_layers();
    id.set_layer(number.layer);
    id.set_datatype(number.datatype);
  }
  return checked;
}

Compared compare_chips(std::shared_ptr<const Chip> a, const Chip& b, const wire::Comparison& checked,
                       const CompareWork& work) {
  const std::string top_b = checked.top_b().empty() ? b.layout.cells[b.top_to_draw()].name : checked.top_b();
  Compared compared{.tops = diff::corresponding_tops(a->layout, checked.top_a(), b.layout, top_b),
                    .offset_um = {checked.offset().x(), checked.offset().y()}};
  compared.a = std::move(a);
  diff::Comparison found = differences(compared, b, options_of(checked, compared, work));

  wire::ComparisonResult& result = compared.result;
  result.set_top_a(displayable(compared.a->layout.cells[compared.tops.a].name));
  result.set_top_b(displayable(b.layout.cells[compared.tops.b].name));
  if (const Area bounds = bounds_in_b(compared); !bounds.empty()) *result.mutable_bounds_a() = wire_box(bounds);
  for (const std::string& note : found.notes) result.add_notes(for_the_page(note));
  if (checked.top_a().empty() && checked.top_b().empty() && !found.other_tops.empty()) {
    result.add_notes("Other top cells differ in what they store: " + diff::list_names(found.other_tops) +
                     ". Open one to compare it.");
  }
  describe_layers(found, *compared.a, b, result);
  describe_cells_and_labels(found, result);
  if (found.same()) return compared;
  compared.added = unless_blank(found.added);
  compared.removed = unless_blank(found.removed);
  compared.markers = marker_file_of(std::move(found.markers), b.layout, checked, work.name_a, result);
  return compared;
}

}  // namespace diecast
