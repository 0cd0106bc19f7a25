#include "layout/load/assembler.h"

#include <fmt/core.h>
#include <tbb/parallel_for_each.h>

#include "layout/memory_error.h"
#include "layout/text.h"

namespace diecast {
namespace {

/// KLayout keeps notes on library cells in a cell of this name, which places them all but is no part of the chip.
constexpr std::string_view kContextCell = "$$$CONTEXT_INFO$$$";

std::string warning_with_names(std::string_view what, const std::vector<std::string>& names) {
  constexpr size_t kMostNames = 20;
  std::string list;
  for (size_t i = 0; i < std::min(names.size(), kMostNames); ++i) list += (i > 0 ? ", " : "") + in_quotes(names[i]);
  return fmt::format("{}: {} ({}{})", what, names.size(), list, names.size() > kMostNames ? ", ..." : "");
}

/// Returns the new index of each layer.
std::vector<LayerIndex> sort_layers(std::vector<Layer>& layers) {
  const auto numbers = [](const Layer& layer) { return std::pair(layer.layer, layer.datatype); };
  const std::vector<Layer> unsorted = layers;
  std::ranges::sort(layers, {}, numbers);
  std::vector<LayerIndex> moved_to;
  moved_to.reserve(layers.size());
  for (const Layer& layer : unsorted) {
    moved_to.push_back(std::ranges::lower_bound(layers, numbers(layer), {}, numbers) - layers.begin());
  }
  return moved_to;
}

}  // namespace

Assembler::Assembler(Input& input, FileFormat format)
    : input_(input), format_(format), charge_(input.budget), tables_(input.budget), names_(input.budget) {}

void Assembler::add(Part& part, std::vector<CellJoin>& joins) {
  if (part.failure) {  // Said before anything else is stored, since the cause may be the memory limit.
    for (NameRecord& record : part.names) record.properties = kNone;
    add_names(part, {});
    std::string cell;
    if (part.failure->in_cell) {
      const CellKey key = part.pieces.back().key;
      cell = ", cell " + describe_cell(key == kNone ? tables_.cell_names()[definitions_.back().key]
                                                    : part.tables.cell_names()[key]);
    }
    const std::string message = fmt::format("{}{}: {}", part.failure->place, cell, part.failure->cause);
    if (part.failure->for_want_of_memory) throw MemoryError(message);
    throw InputError(message);
  }

  charge_.absorb(part.charge);
  const auto map = std::make_shared<const IndexMap>(tables_.merge(part.tables));
  if (part.dbu_um) layout_.dbu_um = *part.dbu_um;
  if (part.file_properties != kNone) layout_.properties = map->properties(part.file_properties);
  add_names(part, *map);

  const bool continues_cell = !part.pieces.empty() && part.pieces.front().key == kNone;
  const uint32_t first_cell = definitions_.size() - (continues_cell ? 1 : 0);
  for (size_t i = 0; i < tallies_.size(); ++i) {
    const Tally& tally = part.tallies[i];
    tallies_[i].add(tally.count, tally.first_cell == kNone ? kNone : first_cell + tally.first_cell);
  }

  const auto close_cell = [&] {
    if (open_cell_.result != nullptr) joins.push_back(std::exchange(open_cell_, {}));
  };
  for (; !part.pieces.empty(); part.pieces.pop_front()) {
    CellPiece& piece = part.pieces.front();
    if (piece.key != kNone) {
      close_cell();
      definitions_.push_back({map->cell_keys[piece.key], piece.offset});
      open_cell_.result = &definitions_.back().cell;
    }
    open_cell_.pieces.push_back({std::move(piece.cell), map});
  }
  if (part.is_last) close_cell();
}

void Assembler::add_names(Part& part, const IndexMap& map) {
  for (; !part.names.empty(); part.names.pop_front()) {
    NameRecord& record = part.names.front();
    record.properties = map.properties(record.properties);
    const uint64_t offset = record.offset;
    try {
      names_.add(std::move(record));
    } catch (const InputError& error) {
      throw_reworded(error, fmt::format("{}: {}", describe_offset(input_, offset), error.what()));
    }
  }
  for (LayerNameRecord& record : part.layer_names) {
    if (!names_.add(std::move(record))) tallies_[static_cast<size_t>(Oddity::kTooManyLayerRanges)].add(1, kNone);
  }
}

std::string Assembler::describe_cell(std::string_view key_name) const {
  return format_ == FileFormat::kOasis ? names_.describe_cell(key_name) : in_quotes(key_name);
}

std::string Assembler::resolved(std::string_view text) {
  std::string plain(text);
  if (format_ == FileFormat::kOasis) names_.resolve(plain);
  return plain;
}

Layout Assembler::finish() {
  if (const auto renamed = names_.rename_duplicate_cells(tables_.cell_names()); !renamed.empty()) {
    layout_.warnings.push_back(warning_with_names("Cells that have another's name, renamed", renamed));
  }
  warn_of_oddities();
  const std::vector<CellIndex> cell_of_key = gather_cells();
  tables_.move_into(layout_);
  if (format_ == FileFormat::kOasis) resolve_strings();
  renumber(cell_of_key);
  if (layout_.cells.empty()) layout_.warnings.emplace_back("Empty layout: the file defines no cells");

  finish_layout(layout_);
  for (const CellIndex top : layout_.top_cells) input_.budget.check_depth(layout_.cells[top].levels_below);
  return std::move(layout_);
}

void Assembler::warn_of_oddities() {
  for (size_t i = 0; i < tallies_.size(); ++i) {
    const Tally& tally = tallies_[i];
    if (tally.count == 0) continue;
    std::string warning = fmt::format("{}: {}", describe(static_cast<Oddity>(i)), tally.count);
    if (tally.first_cell != kNone) {
      warning += fmt::format(" ({}in cell {})", tally.count > 1 ? "the first " : "",
                             describe_cell(tables_.cell_names()[definitions_[tally.first_cell].key]));
    }
    layout_.warnings.push_back(std::move(warning));
  }
}

std::vector<CellIndex> Assembler::gather_cells() {
  // OASIS may refer to one cell both by name and by number, so it is the names that tell cells apart.
  Interner<StringTable> names;
  std::vector<StringIndex> name_of_key(tables_.cell_names().size());
  for (CellKey key = 0; key < name_of_key.size(); ++key) {
    name_of_key[key] = names.intern(resolved(tables_.cell_names()[key])).index;
  }
  std::vector<CellIndex> cell_of_name(names.table().size(), kNone);
  layout_.cells.reserve(cell_of_name.size());
  const auto add_cell = [&](StringIndex name, Cell cell) {
    cell.name = names.table()[name];
    cell_of_name[name] = layout_.cells.size();
    layout_.cells.push_back(std::move(cell));
  };

  for (; !definitions_.empty(); definitions_.pop_front()) {
    Definition& definition = definitions_.front();
    const StringIndex name = name_of_key[definition.key];
    if (cell_of_name[name] != kNone) {
      throw InputError(fmt::format("{}: cell {} is defined a second time", describe_offset(input_, definition.offset),
                                   in_quotes(names.table()[name])));
    }
    if (names.table()[name] != kContextCell) add_cell(name, std::move(definition.cell));
  }

  std::vector<std::string> undefined;
  for (size_t parent = 0; parent < layout_.cells.size() && layout_.cells.size() < cell_of_name.size(); ++parent) {
    for (const Placement& placement : layout_.cells[parent].placements) {  // The cells were reserved, so they stay put.
      const StringIndex name = name_of_key[placement.cell];
      if (cell_of_name[name] != kNone) continue;
      add_cell(name, {.placeholder = true});
      undefined.push_back(layout_.cells.back().name);
    }
  }
  if (!undefined.empty()) {
    layout_.warnings.insert(layout_.warnings.begin(),
                            warning_with_names("Cells that are placed but never defined, left empty", undefined));
  }

  for (const NameRecord& record : names_.cell_names()) {
    if (record.properties == kNone) continue;
    const StringIndex name = names.intern(record.name).index;
    if (name >= cell_of_name.size() || cell_of_name[name] == kNone) continue;
    PropertiesIndex& own = layout_.cells[cell_of_name[name]].properties;
    own = tables_.concatenate(record.properties, own);
  }

  for (uint32_t& entry : name_of_key) entry = cell_of_name[entry];
  return name_of_key;
}

void Assembler::resolve_strings() {
  StringTable strings;
  for (size_t i = 0; i < layout_.property_table.strings.size(); ++i) {
    strings.push_back(without_padding(resolved(layout_.property_table.strings[i])));
  }
  layout_.property_table.strings = std::move(strings);
  for (Cell& cell : layout_.cells) {
    for (Text& text : cell.texts) names_.resolve(text.text);
  }
  names_.name_layers(layout_.layers);
}

void Assembler::renumber(const std::vector<CellIndex>& cell_of_key) {
  const std::vector<LayerIndex> layers = sort_layers(layout_.layers);
  tbb::parallel_for_each(layout_.cells, [&](Cell& cell) {
    for (LayerRects& rects : cell.rects) rects.layer = layers[rects.layer];
    std::ranges::sort(cell.rects, {}, &LayerRects::layer);
    for (Shape& shape : cell.shapes) shape.layer = layers[shape.layer];
    for (Text& text : cell.texts) text.layer = layers[text.layer];
    for (Placement& placement : cell.placements) placement.cell = cell_of_key[placement.cell];
  });
}

}  // namespace diecast
