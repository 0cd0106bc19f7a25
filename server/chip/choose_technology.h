#pragma once

#include <filesystem>
#include <memory>

#include "layout/tech/stack_file.h"
#include "layout/tech/technology.h"

namespace diecast {

struct ChipOptions;
struct StyleSheet;

/// What came of the stack and .lyt files of a layout.
struct TechnologyFiles {
  std::vector<TechnologyProblem> problems;
  std::string digest;  ///< Changes with the content of those that are used. Empty if none is. It is stored.
};

/// The built-in technology, overlaid by the files that the options name or that lie beside the layout. Throws
/// `InputError` only for a file that is named.
std::shared_ptr<const Technology> choose_technology(const Layout& layout, const StyleSheet& sheet,
                                                    const ChipOptions& options, TechnologyFiles& files);

/// The files that decide what `choose_technology` gives.
std::vector<std::filesystem::path> technology_paths(const ChipOptions& options);

}  // namespace diecast
