#pragma once

#include "layout/query/cell_graph.h"
#include "server/base/arguments.h"
#include "server/chip/open_chip.h"

// What to draw, as people type it for `diecast render` and the HTTP API. Each throws `InputError`.

namespace diecast {

Theme parse_theme(const std::string& text);

/// In rising order.
std::vector<LayerIndex> layers_matching(const Chip& chip, const LayerPattern& pattern);

/// In rising order. No patterns select every layer, but a pattern that matches none is an error.
std::vector<LayerIndex> select_layers(const Chip& chip, const std::vector<LayerPattern>& patterns);

/// `--hide`: such as "*fill*,*decap*".
std::vector<std::string> parse_globs(const std::string& list);

/// At least one. `graph` is the chip's.
std::vector<CellIndex> cells_matching(const Chip& chip, const query::CellGraph& graph, const std::string& glob);

}  // namespace diecast
