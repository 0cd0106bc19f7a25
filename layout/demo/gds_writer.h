#pragma once

#include <filesystem>

#include "layout/model.h"

namespace diecast {

/// Writes `layout` as GDSII, the same bytes every time. What the format cannot say is spelt out or left out: repeated
/// shapes and irregular arrays are expanded, circles become polygons, and layer names and properties are dropped.
/// Throws `InputError` if the file cannot be written or a number or name does not fit; no partial file remains.
void write_gds(const Layout& layout, const std::filesystem::path& path);

/// Whether a file begins as those of `write_gds` do. Throws `InputError` if it cannot be read.
bool is_written_by_diecast(const std::filesystem::path& path);

}  // namespace diecast
