#include "server/chip/view_arguments.h"

#include <fmt/core.h>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <set>

#include "layout/error.h"
#include "layout/text.h"

namespace diecast {

Theme parse_theme(const std::string& text) {
  const std::string name = lower_case(text);
  if (name == "dark") return Theme::kDark;
  if (name == "light") return Theme::kLight;
  throw InputError(fmt::format("--theme takes dark or light, not {}", in_quotes(text)));
}

std::vector<LayerIndex> layers_matching(const Chip& chip, const LayerPattern& pattern) {
  std::vector<std::string> names(chip.layout.layers.size());
  for (const SheetRow& row : chip.sheet.rows) {
    if (row.paint) names[row.paint->layer] = row.name;
  }
  std::vector<LayerIndex> matching;
  for (LayerIndex index = 0; index < names.size(); ++index) {
    if (pattern.matches(chip.layout.layers[index], names[index])) matching.push_back(index);
  }
  return matching;
}

std::vector<LayerIndex> select_layers(const Chip& chip, const std::vector<LayerPattern>& patterns) {
  if (patterns.empty()) return layers_matching(chip, {});
  std::set<LayerIndex> selected;
  for (const LayerPattern& pattern : patterns) {
    const std::vector<LayerIndex> matching = layers_matching(chip, pattern);
    if (matching.empty()) {
      throw InputError(
          fmt::format("{} has no layer {}; diecast info lists its layers", chip.name, displayable(pattern.spelling)));
    }
    selected.insert(matching.begin(), matching.end());
  }
  return {selected.begin(), selected.end()};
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
