#include "server/chip/view_arguments.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include "layout/error.h"
#include "layout/text.h"

namespace diecast {

Theme parse_theme(const std::string& text) {
  const std::string name = lower_case(text);
  if (name == "dark") return Theme::kDark;
  if (name == "light") return Theme::kLight;
  throw InputError(fmt::format("--theme takes dark or light, not {}", in_quotes(text)));
}

std::vector<LayerIndex> select_layers(const Chip& chip, const std::vector<LayerPattern>& patterns) {
  const std::vector<Layer>& layers = chip.layout.layers;
  for (const LayerPattern& pattern : patterns) {
    if (std::ranges::none_of(layers, [&](const Layer& layer) { return pattern.matches(layer); })) {
      throw InputError(fmt::format("{} has no layer {}; diecast info lists its layers", chip.name, pattern.spelling));
    }
  }
  std::vector<LayerIndex> selected;
  for (LayerIndex index = 0; index < layers.size(); ++index) {
    const auto matches = [&](const LayerPattern& pattern) { return pattern.matches(layers[index]); };
    if (patterns.empty() || std::ranges::any_of(patterns, matches)) selected.push_back(index);
  }
  return selected;
}

std::vector<std::string> parse_globs(const std::string& list) {
  std::vector<std::string> globs;
  boost::split(globs, list, boost::is_any_of(", \t\r\n"));
  std::erase(globs, "");
  return globs;
}

std::vector<CellIndex> cells_matching(const Chip& chip, const query::CellGraph& graph, const std::string& glob) {
  std::vector<CellIndex> cells = graph.matching(glob, {});
  if (cells.empty()) throw InputError(fmt::format("{} has no cell whose name matches {}", chip.name, in_quotes(glob)));
  return cells;
}

}  // namespace diecast
