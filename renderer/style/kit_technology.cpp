#include "renderer/style/kit_technology.h"

#include <fmt/core.h>

#include <algorithm>

#include "layout/io/scanner.h"
#include "layout/text.h"
#include "renderer/style/color.h"
#include "renderer/style/kit.h"

namespace diecast {
namespace {

using enum LayerExpression::Operation;

LayerExpression drawn(const KitLayer& row) {
  return LayerExpression::of(row.numbers.layer, row.numbers.datatype);
}

/// Metalness and roughness.
std::pair<float, float> material_of(LayerRole role) {
  switch (role) {
    case LayerRole::kThickMetal:
      return {1, 0.25F};
    case LayerRole::kMetal:
      return {0.9F, 0.3F};
    case LayerRole::kPlate:
    case LayerRole::kCut:
      return {0.7F, 0.4F};
    case LayerRole::kLocalWire:
      return {0.5F, 0.45F};
    case LayerRole::kWaveguide:
    case LayerRole::kSlab:
      return {0.1F, 0.25F};
    case LayerRole::kGate:
      return {0.1F, 0.5F};
    default:
      return {0, 0.7F};
  }
}

class KitReader {
public:
  KitReader(const Kit& kit, const Layout& layout) : kit_(kit), layout_(layout) {}

  Technology technology() && {
    const KitLayer* wire = nullptr;
    for (const KitLayer& row : kit_.layers) {
      if (is_wire(row.role)) wire = &row;
      if (row.body.thickness_um > 0) add_body(row);
      if (row.body.lands_on.empty() || wire == nullptr) continue;
      if (wire == &row) {
        for (const KitLayer* lower : rows_named(row.body.lands_on)) connect(*lower, "", row);
      } else {
        add_cut(row, *wire);
      }
    }
    add_likenesses();
    technology_.stack.substrate.top_um = kit_.substrate_top_um;
    technology_.stack_origin = technology_.connectivity_origin = kit_.title;
    return std::move(technology_);
  }

private:
  [[nodiscard]] std::vector<const KitLayer*> rows_named(std::string_view names) const {
    std::vector<const KitLayer*> rows;
    for (TextScanner scanner(names); !scanner.at_end();) {
      const auto row = std::ranges::find(kit_.layers, scanner.word(), &KitLayer::name);
      if (row == kit_.layers.end()) throw std::logic_error(fmt::format("{} lacks one of {}", kit_.id, names));
      rows.push_back(&*row);
    }
    return rows;
  }

  void add_slab(const KitLayer& row, std::string name, LayerExpression layers, double bottom_um, double top_um) {
    const auto [metalness, roughness] = material_of(row.role);
    technology_.stack.slabs.push_back({.name = std::move(name),
                                       .layers = std::move(layers),
                                       .bottom_um = tidy_um(bottom_um),
                                       .thickness_um = tidy_um(top_um - bottom_um),
                                       .metalness = metalness,
                                       .roughness = roughness});
  }

  static double top_of(const KitLayer& row) { return tidy_um(row.body.bottom_um + row.body.thickness_um); }

  void add_body(const KitLayer& row) {
    LayerExpression layers = drawn(row);
    for (const KitLayer* etched : rows_named(row.body.etches)) {
      layers = LayerExpression::combine(layers, kAnd, drawn(*etched));
    }
    for (const KitLayer& etch : kit_.layers) {
      if (etch.body.etches == row.name) layers = LayerExpression::combine(layers, kNot, drawn(etch));
    }
    add_slab(row, std::string(row.name), layers, row.body.bottom_um, top_of(row));
  }

  /// A cut stops at the highest thing under it. Over a capacitor's plate it therefore joins nothing below the plate.
  void add_cut(const KitLayer& cut, const KitLayer& upper) {
    const std::vector<const KitLayer*> landings = rows_named(cut.body.lands_on);
    const double lowest_um = top_of(*landings.back());
    const std::string name(cut.name);
    LayerExpression deepest = drawn(cut);
    LayerExpression past_plates = drawn(cut);
    for (const KitLayer* lower : landings) {
      const LayerExpression stopped = LayerExpression::combine(drawn(cut), kAnd, drawn(*lower));
      const bool stops_short = top_of(*lower) > lowest_um;
      if (stops_short) {
        add_slab(cut, fmt::format("{} on {}", name, lower->name), stopped, top_of(*lower), upper.body.bottom_um);
        deepest = LayerExpression::combine(deepest, kNot, drawn(*lower));
      }
      if (stops_short && lower->role == LayerRole::kPlate) {
        connect(*lower, symbol(fmt::format("{}_{}", name, lower->name), stopped), upper);
        past_plates = LayerExpression::combine(past_plates, kNot, drawn(*lower));
      } else {
        connect(*lower, symbol(name, past_plates), upper);
      }
    }
    add_slab(cut, name, deepest, lowest_um, upper.body.bottom_um);
  }

  std::string symbol(const std::string& name, const LayerExpression& layers) {
    auto& symbols = technology_.connectivity.symbols;
    if (std::ranges::count(symbols, name, &Connectivity::Symbol::name) == 0) symbols.push_back({name, layers.text()});
    return name;
  }

  std::string conductor(const KitLayer& row) {
    LayerExpression layers = drawn(row);
    for (const KitLayer* breaker : rows_named(row.body.broken_by)) {
      layers = LayerExpression::combine(layers, kNot, drawn(*breaker));
    }
    // Purposes go by the layer's number, and so belong to the first row that has it.
    const auto number = [](const KitLayer& other) { return other.numbers.layer; };
    const bool has_purposes =
        row.role != LayerRole::kPlate && &*std::ranges::find(kit_.layers, row.numbers.layer, number) == &row;
    for (const Purpose& purpose : kit_.purposes) {
      if (!purpose.breaks || !has_purposes) continue;
      layers = LayerExpression::combine(layers, kNot, LayerExpression::of(row.numbers.layer, purpose.datatype));
    }
    return symbol(std::string(row.name), layers);
  }

  void connect(const KitLayer& lower, const std::string& via, const KitLayer& upper) {
    technology_.connectivity.connections.push_back({conductor(lower), via, conductor(upper)});
  }

  /// Fill and finished masks, of which only those that the layout has are worth a row in the editor.
  void add_likenesses() {
    std::vector<Slab>& slabs = technology_.stack.slabs;
    for (const Layer& layer : layout_.layers) {
      const std::optional<KnownLayer> known = look_up(kit_, layer);
      if (!known) continue;
      const KitLayer& row = kit_.layers[known->height];
      const bool is_purpose = known->name != row.name;
      const std::string_view like = !is_purpose ? row.body.like : known->role == LayerRole::kFill ? row.name : "";
      const auto model = std::ranges::find(slabs, like, &Slab::name);
      if (model == slabs.end()) continue;
      Slab slab = *model;
      slab.name = known->name;
      slab.layers = LayerExpression::of(layer.layer, layer.datatype);
      slabs.insert(model, std::move(slab));
    }
  }

  const Kit& kit_;
  const Layout& layout_;
  Technology technology_;
};

Stack nominal_stack(const Layout& layout, const StyleSheet& sheet) {
  constexpr double kLayerUm = 0.4;
  constexpr double kBlanketUm = 0.02;
  constexpr double kBlanketTint = 0.25;  // In its full colour, it would outshine all that stands on it.
  constexpr size_t kMostNameBytes = 80;
  std::vector<bool> waiting(layout.layers.size());
  for (const Cell& cell : layout.cells) {
    for (const LayerRects& rects : cell.rects) waiting[rects.layer] = waiting[rects.layer] || !rects.rects.empty();
    for (const Shape& shape : cell.shapes) waiting[shape.layer] = true;
  }
  Stack stack{.nominal = true};
  for (const bool blankets : {true, false}) {
    for (const SheetRow& row : sheet.rows) {
      if (!row.paint || row.background != blankets || !waiting[row.paint->layer]) continue;
      if (stack.slabs.size() == kMaxSlabs) return stack;
      waiting[row.paint->layer] = false;
      const Layer& layer = layout.layers[row.paint->layer];
      const LayerExpression layers = LayerExpression::of(layer.layer, layer.datatype);
      stack.slabs.push_back({.name = row.name.empty() ? layers.text() : displayable(row.name.substr(0, kMostNameBytes)),
                             .layers = layers,
                             .bottom_um = stack.slabs.empty() ? 0 : tidy_um(stack.slabs.back().top_um()),
                             .thickness_um = blankets ? kBlanketUm : kLayerUm,
                             .metalness = blankets ? 0 : 0.5F,
                             .roughness = blankets ? 0.7F : 0.4F});
      if (blankets) stack.slabs.back().color = mix(stack.substrate.color, row.paint->fill, kBlanketTint);
    }
  }
  return stack;
}

}  // namespace

Technology built_in_technology(const Layout& layout, const StyleSheet& sheet) {
  Technology technology = sheet.kit != nullptr ? KitReader(*sheet.kit, layout).technology() : Technology();
  const auto absent = [&layout](const Slab& slab) { return slab.layers.added_layers_in(layout).empty(); };
  if (std::ranges::all_of(technology.stack.slabs, absent)) {
    technology.stack = nominal_stack(layout, sheet);
    technology.stack_origin.clear();
  }
  return technology;
}

}  // namespace diecast
