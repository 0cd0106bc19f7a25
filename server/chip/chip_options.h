#pragma once

#include <string>
#include <vector>

#include "layout/io/limits.h"
#include "renderer/renderer.h"
#include "server/base/command.h"
#include "server/base/fence.h"

namespace diecast {

struct Chip;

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
  const Chip* earlier = nullptr;  ///< A revision with all its contents, from which pyramids may be copied.
};

/// The positional file and the options that `read_chip` heeds, bound to `options`.
std::vector<Option> reading_options(ChipOptions& options, bool file_required);

/// Those and the choice of device.
std::vector<Option> chip_options(ChipOptions& options, bool file_required);

/// Takes `ChipOptions::device`. Throws `InputError`.
DeviceChoice parse_device(const std::string& text);

/// `Chip::name`, before the chip has loaded.
std::string chip_name(const ChipOptions& options);

}  // namespace diecast
