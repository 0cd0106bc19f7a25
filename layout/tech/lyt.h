#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "layout/tech/connectivity.h"

namespace diecast {

/// What we take from a KLayout technology file.
struct Lyt {
  std::string name;           ///< Safe to display. May be empty.
  Connectivity connectivity;  ///< Never empty, and `conductors_of` accepts it.
  std::vector<std::string> warnings;
};

constexpr size_t kMostLytBytes = size_t{4} << 20;

/// Throws `InputError`, which says what to do if the file has no connectivity. The caller puts the file's name before
/// it.
Lyt parse_lyt(std::string_view bytes);

/// A file that KLayout and `parse_lyt` read.
std::string write_lyt(const Connectivity& connectivity, std::string_view name);

/// KLayout knows neither `&` and `|` nor `68/*`, which becomes the datatypes that the layout has.
Connectivity in_klayouts_terms(Connectivity connectivity, const Layout& layout);

}  // namespace diecast
