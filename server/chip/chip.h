#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "renderer/renderer.h"
#include "renderer/style/sheet.h"
#include "server/chip/choose_technology.h"

namespace diecast {

class LayoutIndex;

/// A layout that is ready to draw. Immutable, so any thread may use it.
struct Chip {
  std::string name;  ///< The file's name, without its folder.
  Layout layout;
  std::optional<CellIndex> top;  ///< Absent if the layout has no cells.
  StyleSheet sheet;
  /// Of its files, or built in, or nominal. Never null. A page may use another: see `technology_of`.
  std::shared_ptr<const Technology> technology = std::make_shared<const Technology>();
  TechnologyFiles technology_files;
  std::unique_ptr<Renderer> renderer;
  mutable std::shared_ptr<const LayoutIndex> lazy_index;  ///< For `index` alone.

  /// The layout's, the style sheet's, the technology's and the renderer's.
  [[nodiscard]] std::vector<std::string> warnings() const;

  /// `top`. Throws `InputError` if there is none.
  [[nodiscard]] CellIndex top_to_draw() const;

  /// The bounds of `top_to_draw`, widened if they are tiny.
  [[nodiscard]] Window whole_window_dbu() const;

  /// For queries. It costs nothing until it is first used; from then on the chip must not move.
  [[nodiscard]] const LayoutIndex& index() const;
};

/// Roughly what a cell's contents take, and a whole layout's.
uint64_t cell_bytes(const Cell& cell);
uint64_t layout_bytes(const Layout& layout);

}  // namespace diecast
