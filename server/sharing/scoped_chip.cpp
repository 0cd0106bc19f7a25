#include "server/sharing/scoped_chip.h"

#include <algorithm>

#include "layout/memory_error.h"
#include "layout/text.h"
#include "server/chip/residents.h"

namespace diecast {
namespace {

/// Carries the entries of a table that are asked for over to a new one.
class Renumbering {
public:
  explicit Renumbering(size_t size) : numbers_(size, kNone) {}

  /// `kNone` for an entry that has not been added, and for `kNone`.
  uint32_t operator[](uint32_t index) const { return index == kNone ? kNone : numbers_[index]; }
  [[nodiscard]] bool has(uint32_t index) const { return (*this)[index] != kNone; }

  template <class From, class To>
  uint32_t carry(uint32_t index, const From& from, To& to) {
    if (index != kNone && !has(index)) add(index, from[index], to);
    return (*this)[index];
  }

  template <class Entry, class To>
  void add(uint32_t index, const Entry& entry, To& to) {
    numbers_[index] = static_cast<uint32_t>(to.size());
    to.push_back(entry);
  }

private:
  std::vector<uint32_t> numbers_;
};

template <class Visit>
void for_each_layer_used(const Cell& cell, const Visit& visit) {
  for (const LayerRects& rects : cell.rects) visit(rects.layer);
  for (const Shape& shape : cell.shapes) visit(shape.layer);
  for (const Text& text : cell.texts) visit(text.layer);
}

/// Copies by naming what is kept, so that whatever is added to the model later stays out until it is named here.
class Cutter {
public:
  Cutter(const Layout& whole, const Scope& scope, std::optional<CellIndex> root, Layout& part)
      : whole_(whole), scope_(scope), root_(root), part_(part) {}

  void cut(uint64_t max_bytes) {
    const std::vector<bool> kept = choose_cells();
    std::vector<bool> used(whole_.layers.size());
    uint64_t bytes = 0;
    for (CellIndex index = 0; index < kept.size(); ++index) {
      if (!kept[index]) continue;
      const Cell& cell = whole_.cells[index];
      cells.add(index, Cell{.name = cell.name, .placeholder = cell.placeholder}, part_.cells);
      for_each_layer_used(cell, [&](LayerIndex layer) { used[layer] = true; });
      bytes += cell_bytes(cell);
    }
    if (bytes > max_bytes) throw MemoryError("there is not enough memory for a copy of it");
    for (LayerIndex layer = 0; layer < used.size(); ++layer) {
      if (used[layer] && allowed(layer)) layers.carry(layer, whole_.layers, part_.layers);
    }

    part_.dbu_um = whole_.dbu_um;
    const std::vector<Transform> quarter_turns = std::exchange(part_.transforms, {});
    for (TransformIndex turn = 0; turn < quarter_turns.size(); ++turn) {
      transforms_.carry(turn, quarter_turns, part_.transforms);
    }
    for (CellIndex index = 0; index < kept.size(); ++index) {
      if (kept[index]) copy(whole_.cells[index], part_.cells[cells[index]]);
    }
    finish_layout(part_);
  }

private:
  [[nodiscard]] bool allowed(LayerIndex index) const {
    const Layer& layer = whole_.layers[index];
    return scope_.layers.empty() || std::ranges::binary_search(scope_.layers, std::pair(layer.layer, layer.datatype));
  }

  [[nodiscard]] std::vector<bool> choose_cells() const {
    std::vector<bool> shows(whole_.cells.size(), scope_.layers.empty());
    for (const CellIndex index : whole_.bottom_up) {
      const Cell& cell = whole_.cells[index];
      for_each_layer_used(cell, [&](LayerIndex layer) { shows[index] = shows[index] || allowed(layer); });
      for (const Placement& child : cell.placements) shows[index] = shows[index] || shows[child.cell];
    }
    if (!root_) return shows;

    std::vector<bool> kept(whole_.cells.size());
    kept[*root_] = true;
    for (size_t rank = whole_.bottom_up.size(); rank-- > 0;) {
      const CellIndex index = whole_.bottom_up[rank];
      if (!kept[index]) continue;
      for (const Placement& child : whole_.cells[index].placements) kept[child.cell] = shows[child.cell];
    }
    return kept;
  }

  void copy(const Cell& from, Cell& to) {
    Renumbering repetitions(from.repetitions.size());
    const auto renumbered = [&](auto element) {
      element.repetition = repetitions.carry(element.repetition, from.repetitions, to.repetitions);
      element.properties = carry_properties(element.properties);
      return element;
    };
    for (const LayerRects& rects : from.rects) {
      if (layers.has(rects.layer)) to.rects.push_back({layers[rects.layer], rects.rects});
    }
    for (const Shape& shape : from.shapes) {
      if (layers.has(shape.layer)) to.shapes.emplace_back(renumbered(shape)).layer = layers[shape.layer];
    }
    for (const Text& text : from.texts) {
      if (layers.has(text.layer)) to.texts.emplace_back(renumbered(text)).layer = layers[text.layer];
    }
    for (const Placement& placement : from.placements) {
      if (!cells.has(placement.cell)) continue;
      Placement& copied = to.placements.emplace_back(renumbered(placement));
      copied.cell = cells[placement.cell];
      copied.transform = transforms_.carry(placement.transform, whole_.transforms, part_.transforms);
    }
    copy_points(from, to);
    // A cell's own properties may describe its other layers, as its bounding box or a PCell's parameters do.
    if (scope_.layers.empty()) to.properties = carry_properties(from.properties);
  }

  /// Shapes that share points go on sharing them.
  static void copy_points(const Cell& from, Cell& to) {
    std::vector<uint32_t> run_length(from.points.size());
    for (const Shape& shape : to.shapes) {
      if (shape.point_count == 0) continue;
      run_length[shape.first_point] = std::max(run_length[shape.first_point], shape.point_count);
    }
    Renumbering points(from.points.size());
    for (uint32_t point = 0, end = 0; point < from.points.size(); ++point) {
      end = std::max(end, point + run_length[point]);
      if (point < end) points.carry(point, from.points, to.points);
    }
    for (Shape& shape : to.shapes) shape.first_point = shape.point_count == 0 ? 0 : points[shape.first_point];
  }

  PropertiesIndex carry_properties(PropertiesIndex set) {
    const PropertyTable& from = whole_.property_table;
    PropertyTable& to = part_.property_table;
    std::vector<PropertiesIndex> missing;
    for (PropertiesIndex link = set; link != kNone && !properties_.has(link); link = from.links[link].earlier) {
      missing.push_back(link);
    }
    for (; !missing.empty(); missing.pop_back()) {
      const PropertyLink& link = from.links[missing.back()];
      const PropertyLink copied{strings_.carry(link.name, from.strings, to.strings),
                                strings_.carry(link.value, from.strings, to.strings), properties_[link.earlier]};
      properties_.add(missing.back(), copied, to.links);
    }
    return properties_[set];
  }

  const Layout& whole_;
  const Scope& scope_;
  const std::optional<CellIndex> root_;
  Layout& part_;
  Renumbering transforms_{whole_.transforms.size()};
  Renumbering properties_{whole_.property_table.links.size()};
  Renumbering strings_{whole_.property_table.strings.size()};

public:
  Renumbering cells{whole_.cells.size()};
  Renumbering layers{whole_.layers.size()};
};

/// The rows of the layers that are kept, under the groups that hold them.
StyleSheet cut_sheet(const StyleSheet& whole, const Renumbering& layers, bool show_all) {
  StyleSheet part;
  std::vector<SheetRow> groups;  // Above the row in hand, and not copied yet.
  for (SheetRow row : whole.rows) {
    row.visible = row.visible || show_all;
    while (!groups.empty() && groups.back().depth >= row.depth) groups.pop_back();
    if (!row.paint) {
      groups.push_back(std::move(row));
    } else if (layers.has(row.paint->layer)) {
      row.paint->layer = layers[row.paint->layer];
      std::ranges::move(std::exchange(groups, {}), std::back_inserter(part.rows));
      part.rows.push_back(std::move(row));
    }
  }
  return part;
}

}  // namespace

std::shared_ptr<Chip> cut_out(const Chip& whole, const Scope& scope, uint64_t max_bytes) {
  std::optional<CellIndex> root;
  if (!scope.cell.empty()) {
    root = whole.layout.find_cell(scope.cell);
    if (!root) throw InputError("this revision of the layout has no cell " + in_quotes(scope.cell));
  }
  auto part = std::make_shared<Chip>();
  Cutter cutter(whole.layout, scope, root, part->layout);
  cutter.cut(max_bytes);

  part->name = name_within(scope, whole.name);
  part->sheet = cut_sheet(whole.sheet, cutter.layers, !scope.layers.empty());
  part->technology = std::make_shared<const Technology>(narrowed(*whole.technology, part->layout));
  if (!part->layout.top_cells.empty()) part->top = part->layout.top_cells.front();
  if (!root && whole.top && cutter.cells.has(*whole.top)) part->top = cutter.cells[*whole.top];
  return part;
}

std::shared_ptr<const Chip> open_part(Residents& residents, const Chip& whole, const Scope& scope,
                                      const Progress& progress) {
  return residents.admit(0, progress, [&](const Limits& limits, const SharedDevice& shared) {
    // For the copy, as much for its scene, and half as much for the queries' index.
    const uint64_t max_bytes = memory_limit_bytes(limits) / 5 * 2;
    const std::shared_ptr<Chip> part = cut_out(whole, scope, max_bytes);
    part->renderer = std::make_unique<Renderer>(
        part->layout, shared.device, Renderer::Options{progress, max_bytes, part->top, {}, shared.make_gpu_room});
    return part;
  });
}

}  // namespace diecast
