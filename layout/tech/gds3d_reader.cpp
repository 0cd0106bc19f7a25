// GDS3D's process files: "LayerStart: name", lines of "Key: value", "LayerEnd".

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <map>

#include "layout/error.h"
#include "layout/io/scanner.h"
#include "layout/tech/stack_file.h"
#include "layout/text.h"

namespace diecast {
namespace {

constexpr uint32_t kSubstrateLayer = 255;
constexpr double kUmPerUnit = 1e-3;
constexpr auto kNumberKeys = std::to_array<std::string_view>(
    {"layer", "datatype", "height", "thickness", "red", "green", "blue", "metal", "show"});
/// They concern GDS3D's own keys, transparency and exports.
constexpr auto kIgnoredKeys =
    std::to_array<std::string_view>({"filter", "shortkey", "virtual", "material", "outmaterial", "minspace"});

struct Block {
  uint32_t line = 0;
  std::string name;
  std::map<std::string, double> numbers;
  std::string spoilt_by;  ///< A key that it cannot do without, whose value is no number.

  [[nodiscard]] double number(const std::string& key, double otherwise) const {
    return numbers.contains(key) ? numbers.at(key) : otherwise;
  }

  [[nodiscard]] uint32_t whole(const std::string& key) const {
    if (!numbers.contains(key)) throw InputError(fmt::format("it has no {}", key));
    const double value = numbers.at(key);
    if (value < 0 || value > UINT32_MAX || value != std::floor(value)) {
      throw InputError(fmt::format("its {} is not a whole number", key));
    }
    return static_cast<uint32_t>(value);
  }

  [[nodiscard]] std::optional<uint32_t> color() const {
    if (!numbers.contains("red") && !numbers.contains("green") && !numbers.contains("blue")) return std::nullopt;
    uint32_t rgb = 0;
    for (const char* key : {"red", "green", "blue"}) {
      rgb = (rgb << 8) | static_cast<uint32_t>(std::lround(255 * std::clamp(number(key, 0), 0.0, 1.0)));
    }
    return rgb;
  }
};

/// As GDS3D traces nets: a layer that is no metal joins the metal at its top to those that it reaches below. Where
/// there are two of those, as at a capacitor, it stops at the higher.
Connectivity connectivity_of(const std::vector<Slab>& slabs, const std::vector<bool>& is_metal) {
  constexpr double kTouchUm = 1e-3;
  constexpr size_t kMostLandings = 8;
  Connectivity connectivity;
  const auto symbol = [&connectivity](std::string name, const LayerExpression& layers) {
    auto& symbols = connectivity.symbols;
    const auto known = std::ranges::find(symbols, layers.text(), &Connectivity::Symbol::expression);
    if (known != symbols.end()) return known->name;
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    if (name.empty() || std::isdigit(name[0]) != 0) name.insert(0, "L");
    while (std::ranges::count(symbols, name, &Connectivity::Symbol::name) > 0) name += '_';
    symbols.push_back({name, layers.text()});
    return name;
  };
  std::vector<const Slab*> metals;
  for (size_t index = 0; index < slabs.size(); ++index) {
    if (is_metal[index]) metals.push_back(&slabs[index]);
  }
  std::ranges::sort(metals, {}, [](const Slab* slab) { return std::pair(-slab->top_um(), slab); });
  for (size_t index = 0; index < slabs.size(); ++index) {
    const Slab& via = slabs[index];
    for (const Slab* upper : metals) {
      if (is_metal[index] || via.top_um() < upper->bottom_um - kTouchUm || via.top_um() > upper->top_um()) continue;
      LayerExpression reaching = via.layers;
      for (const Slab* lower : metals) {
        if (lower->top_um() < via.bottom_um - kTouchUm || lower->top_um() >= upper->bottom_um) continue;
        if (connectivity.connections.size() == Connectivity::kMostConnections) return connectivity;
        if (reaching.terms.size() > 2 * kMostLandings) break;
        connectivity.connections.push_back(
            {symbol(lower->name, lower->layers), symbol(via.name, reaching), symbol(upper->name, upper->layers)});
        reaching = LayerExpression::combine(reaching, LayerExpression::Operation::kNot, lower->layers);
      }
    }
  }
  return connectivity;
}

class Gds3dReader {
public:
  StackFile read(std::string_view text) && {
    for (uint32_t line = 1; !text.empty(); ++line) {
      const std::string_view whole = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(text.size(), whole.size() + 1));
      const std::string_view content = TextScanner(whole.substr(0, whole.find('#'))).rest();
      if (!content.empty()) read_line(line, content);
    }
    close(false);
    StackFile file = std::move(draft_).finish();
    file.connectivity = connectivity_of(file.stack.slabs, is_metal_);
    return file;
  }

private:
  void read_line(uint32_t line, std::string_view content) {
    TextScanner scanner(content);
    std::string key = boost::to_lower_copy(std::string(scanner.word(":")));
    if (key == "greeen") key = "green";  // So in every block of the file that GDS3D ships for SG13G2.
    scanner.take(":");
    const std::string_view value = scanner.rest();
    if (key == "layerstart") {
      close(false);
      block_ = {.line = line, .name = std::string(value)};
    } else if (!block_) {
      draft_.note(line, fmt::format("{} is outside LayerStart and LayerEnd", in_quotes(content)));
    } else if (key == "layerend") {
      close(true);
    } else if (std::ranges::count(kNumberKeys, key) > 0) {
      if (const std::optional<double> number = sole_number(value)) {
        block_->numbers[key] = *number;
        return;
      }
      draft_.note(line, fmt::format("{} needs a number, such as 0.5", in_quotes(content)));
      if (key == "layer" || key == "datatype" || key == "height" || key == "thickness") block_->spoilt_by = key;
    } else if (std::ranges::count(kIgnoredKeys, key) == 0) {
      draft_.note(line, fmt::format("{} is not understood", in_quotes(content)));
    }
  }

  void close(bool ended) {
    if (!block_) return;
    const Block block = *std::exchange(block_, std::nullopt);
    if (!ended) draft_.note(block.line, fmt::format("{} has no LayerEnd", in_quotes(block.name)));
    try {
      add(block);
    } catch (const InputError& error) {
      draft_.note(block.line, fmt::format("{} is left out: {}", in_quotes(block.name), error.what()));
    }
  }

  void add(const Block& block) {
    if (!block.spoilt_by.empty()) throw InputError(fmt::format("its {} is no number", block.spoilt_by));
    const uint32_t layer = block.whole("layer");
    const bool any_datatype = block.number("datatype", -1) == -1;
    Slab slab{
        .name = block.name,
        .layers = LayerExpression::of(layer, any_datatype ? std::nullopt : std::optional(block.whole("datatype"))),
        .bottom_um = block.number("height", 0) * kUmPerUnit,
        .thickness_um = block.number("thickness", 0) * kUmPerUnit,
        .color = block.color(),
        .shown = block.number("show", 1) != 0};
    if (layer == kSubstrateLayer || boost::to_lower_copy(block.name) == "substrate") {
      draft_.set_substrate(block.line, {tidy_um(slab.top_um()), tidy_um(slab.thickness_um),
                                        slab.color.value_or(Substrate().color), slab.shown});
      return;
    }
    if (!block.numbers.contains("height")) throw InputError("it has no height");
    const bool metal = block.number("metal", 0) != 0;
    set_material(slab, metal || named_like_metal(slab.name));
    if (draft_.add(block.line, std::move(slab))) is_metal_.push_back(metal);
  }

  StackDraft draft_;
  std::optional<Block> block_;
  std::vector<bool> is_metal_;  ///< By slab.
};

}  // namespace

StackFile parse_gds3d(std::string_view text) {
  return Gds3dReader().read(text);
}

}  // namespace diecast
