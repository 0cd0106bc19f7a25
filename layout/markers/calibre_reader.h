#pragma once

#include <string_view>

#include "layout/markers/marker_set.h"

namespace diecast {

/// The variant of a cell whose results Calibre gave in the top cell's coordinates. It lies at the top cell's origin.
constexpr std::string_view kTopSpaceVariant = "top";

/// Reads a Calibre ASCII results database. `waivers` is the text of its ".waived" file, if it has one.
/// Throws `InputError`, naming the line, and `MemoryError` past `max_bytes`.
MarkerSet read_calibre(std::string_view text, std::string_view waivers, uint64_t max_bytes);

}  // namespace diecast
