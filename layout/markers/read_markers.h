#pragma once

#include <filesystem>
#include <string_view>

#include "layout/markers/marker_limits.h"

namespace diecast {

/// Where Calibre keeps the waivers of the results at `path`.
std::filesystem::path waiver_file_of(const std::filesystem::path& path);

/// Reads a KLayout .lyrdb or Calibre ASCII results, plain or gzipped, and Calibre's waiver file if there is one.
/// Throws `InputError`, naming the file and the line, and `MemoryError` soon after passing `max_bytes`.
MarkerSet read_markers(const std::filesystem::path& path);
MarkerSet read_markers(const std::filesystem::path& path, const std::filesystem::path& waiver_path,
                       uint64_t max_bytes = kAnyMarkerBytes);

/// Reads such files that are already in memory.
MarkerSet parse_markers(std::string_view bytes, std::string_view waiver_bytes = {},
                        uint64_t max_bytes = kAnyMarkerBytes);

}  // namespace diecast
