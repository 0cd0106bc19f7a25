#include "renderer/style/kit.h"

#include <algorithm>

#include "layout/find_layer.h"

namespace diecast {
namespace {

bool has_layer(const Layout& layout, LayerNumbers numbers) {
  return find_layer(layout, numbers.layer, numbers.datatype).has_value();
}

bool has_cell_of(const Layout& layout, const Kit& kit) {
  return std::ranges::any_of(kit.cell_name_marks, [&layout](std::string_view mark) {
    return std::ranges::any_of(layout.cells,
                               [mark](const Cell& cell) { return cell.name.find(mark) != std::string::npos; });
  });
}

/// The number of the layout's layers that the kit explains, or 0 if the layout is not of that kit.
size_t evidence_for(const Kit& kit, const Layout& layout) {
  const auto present = [&layout](LayerNumbers numbers) { return has_layer(layout, numbers); };
  // One stray layer is common: a logo, or a marker that some tool left behind.
  if (std::ranges::count_if(kit.foreign, present) > 1) return 0;
  const auto known = static_cast<size_t>(
      std::ranges::count_if(layout.layers, [&kit](const Layer& layer) { return look_up(kit, layer).has_value(); }));
  if (3 * known < layout.layers.size()) return 0;
  const bool signed_by_layers = std::ranges::any_of(
      kit.signatures, [&](const auto& signature) { return std::ranges::all_of(signature, present); });
  return signed_by_layers || (known > 1 && has_cell_of(layout, kit)) ? known : 0;
}

/// Of the last of `rows`, which are the start of a kit's table.
uint32_t stack_level_of(std::span<const KitLayer> rows) {
  uint32_t level = 0;
  for (const KitLayer& row : rows) {
    if (row.role == LayerRole::kGate) level = 2;  // A table may climb the stack twice: as drawn, and as masks.
    if (is_wire(row.role)) level += 2;
  }
  const LayerRole role = rows.back().role;
  if (role == LayerRole::kCut) return level - 1;
  if (role == LayerRole::kOpening) return level + 1;
  return is_wire(role) || role == LayerRole::kGate || role == LayerRole::kPlate ? level : 0;
}

}  // namespace

std::optional<KnownLayer> look_up(const Kit& kit, const Layer& layer) {
  const auto known = [&kit](auto found, std::string name, LayerRole role) {
    const auto height = static_cast<size_t>(found - kit.layers.begin());
    const bool in_stack = role == found->role || role == LayerRole::kPin;
    return KnownLayer{std::move(name), role, found->color, height,
                      in_stack ? stack_level_of(kit.layers.first(height + 1)) : 0};
  };
  const auto exact = std::ranges::find_if(kit.layers, [&layer](const KitLayer& row) {
    return row.numbers.layer == layer.layer && row.numbers.datatype == layer.datatype;
  });
  if (exact != kit.layers.end()) return known(exact, std::string(exact->name), exact->role);

  const auto purpose = std::ranges::find(kit.purposes, layer.datatype, &Purpose::datatype);
  if (purpose == kit.purposes.end()) return std::nullopt;
  const auto drawn = std::ranges::find_if(kit.layers, [&layer](const KitLayer& row) {
    return row.numbers.layer == layer.layer && row.role >= LayerRole::kWell && !row.name.ends_with(".mask");
  });
  if (drawn == kit.layers.end()) return std::nullopt;
  return known(drawn, std::string(drawn->name).append(".").append(purpose->name), purpose->role);
}

const Kit* recognise_kit(const Layout& layout) {
  const Kit* best = nullptr;
  size_t best_evidence = 0;
  for (const Kit& kit : built_in_kits()) {
    const size_t evidence = evidence_for(kit, layout);
    if (evidence >= best_evidence) best = evidence > best_evidence ? &kit : nullptr;
    best_evidence = std::max(best_evidence, evidence);
  }
  return best;
}

}  // namespace diecast
