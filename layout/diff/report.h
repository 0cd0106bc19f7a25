#pragma once

#include <map>

#include "layout/diff/findings.h"

namespace diecast::diff {

/// Fills in `layers`, `added`, `removed` and `markers`. Throws `query::Stopped`.
void report_shapes(const Grid& grid, const std::string& top_name, std::map<Channel, Mosaic> channels,
                   const Options& options, Comparison& comparison);

}  // namespace diecast::diff
