#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "layout/read.h"
#include "renderer/renderer.h"
#include "renderer/style/sheet.h"
#include "server/cli/choose_technology.h"
#include "server/cli/command.h"
#include "server/cli/fence.h"

namespace diecast {

class LayoutIndex;

/// The options of every command that opens a layout.
struct ChipOptions {
  std::string file;  ///< Empty opens the demo chip.
  std::string top;
  std::string lyp;
  std::string tech = "auto";
  std::string stack;
  std::string lyt;
  std::string device = "auto";
  uint32_t threads = 0;  ///< 0 takes every core.
  Limits limits;
  bool keep_contents = true;  ///< If not, cells keep only their names and bounds once the renderer has their shapes.
  Fence fence;                ///< Around the layout and the files that are found beside it.
};

/// The positional file and the options that `read_chip` heeds, bound to `options`.
std::vector<Option> reading_options(ChipOptions& options, bool file_required);

/// Those and the choice of device.
std::vector<Option> chip_options(ChipOptions& options, bool file_required);

/// Takes `ChipOptions::device`. Throws `InputError`.
DeviceChoice parse_device(const std::string& text);

/// `Chip::name`, before the chip has loaded.
std::string chip_name(const ChipOptions& options);

/// The files besides the layout that decide what `read_chip` gives.
std::vector<std::filesystem::path> side_files(const ChipOptions& options);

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

/// A device that several chips share.
struct SharedDevice {
  Device device;
  decltype(Renderer::Options::make_gpu_room) make_gpu_room;
};

/// Reads and styles, but makes no renderer and logs nothing. Otherwise as `open_chip`.
std::unique_ptr<const Chip> read_chip(const ChipOptions& options);

/// Reads, styles and uploads. Logs the warnings, the top cell chosen, the style's origin and the device to standard
/// error, and shows progress there if it is a terminal. Applies `threads` to the whole process. Throws `InputError`.
std::unique_ptr<const Chip> open_chip(const ChipOptions& options, const Progress& progress = {});
std::unique_ptr<const Chip> open_chip(const ChipOptions& options, const Progress& progress, const SharedDevice& shared);

/// Whether more memory might have helped `open_chip`.
bool is_for_want_of_memory(const std::exception& error);

}  // namespace diecast
