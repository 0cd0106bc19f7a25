#pragma once

#include <string>

#include "layout/io/text_source.h"
#include "layout/markers/marker_set.h"

namespace diecast {

/// Reads a KLayout report database, on all cores. `start` has already been taken from `source`.
/// Throws `InputError`, naming the line, and `MemoryError` past `max_bytes`.
MarkerSet read_lyrdb(std::string start, TextSource& source, uint64_t max_bytes);

}  // namespace diecast
