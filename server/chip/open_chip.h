#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "layout/read.h"
#include "server/chip/chip.h"
#include "server/chip/chip_options.h"

namespace diecast {

/// The files besides the layout that decide what `read_chip` gives.
std::vector<std::filesystem::path> side_files(const ChipOptions& options);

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
