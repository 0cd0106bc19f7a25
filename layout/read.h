#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

#include "layout/io/limits.h"
#include "layout/model.h"
#include "layout/progress.h"

namespace diecast {

/// Reads GDSII or OASIS, plain or gzipped, on all cores. Throws `InputError`, naming the file.
Layout read_layout(const std::filesystem::path& path, const Limits& limits = {}, const Progress& progress = {});

/// Reads a layout that is already in memory. `part_bytes`, unless 0, sets how much of it one thread takes at a time,
/// which never changes the result.
Layout parse_layout(std::span<const uint8_t> bytes, const Limits& limits = {}, uint64_t part_bytes = 0);

}  // namespace diecast
