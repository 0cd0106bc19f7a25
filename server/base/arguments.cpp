#include "server/base/arguments.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <utility>

#include "layout/error.h"

namespace diecast {
namespace {

/// Folds letter case, and the signs that documents put in place of ASCII ones.
std::string normalised(std::string_view text) {
  constexpr auto kSigns = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"\u2212", "-"}, {"\u00b5", "u"}, {"\u03bc", "u"}, {"\u00d7", "x"}, {"\u00a0", " "}});
  std::string result = lower_case(text);
  for (const auto& [sign, plain] : kSigns) {
    for (size_t at = result.find(sign); at != std::string::npos; at = result.find(sign, at)) {
      result.replace(at, sign.size(), plain);
    }
  }
  return result;
}

/// The words of `text` between white space and any of `separators`.
std::vector<std::string> words_of(std::string_view text, const std::string& separators) {
  const std::string plain = normalised(text);
  const std::string breaks = separators + " \t\r\n";
  std::vector<std::string> words;
  for (size_t begin = plain.find_first_not_of(breaks); begin != std::string::npos;) {
    const size_t end = plain.find_first_of(breaks, begin);
    words.push_back(plain.substr(begin, end - begin));
    begin = plain.find_first_not_of(breaks, end);
  }
  return words;
}

/// Numbers, each with a unit that may be attached, follow after a space, or be left out.
std::optional<std::vector<double>> parse_lengths_um(const std::vector<std::string>& words) {
  constexpr auto kUnits = std::to_array<std::pair<std::string_view, double>>({{"nm", 1e-3}, {"um", 1}, {"mm", 1e3}});
  std::vector<double> lengths_um;
  bool awaits_unit = false;
  for (std::string_view word : words) {
    const auto* unit = std::ranges::find_if(kUnits, [&](const auto& known) { return word.ends_with(known.first); });
    if (unit != kUnits.end()) word.remove_suffix(unit->first.size());
    if (const auto number = parse_number<double>(word)) {
      lengths_um.push_back(*number);
    } else if (!word.empty() || !awaits_unit) {
      return std::nullopt;
    }
    awaits_unit = unit == kUnits.end();
    if (!awaits_unit) lengths_um.back() *= unit->second;
  }
  return lengths_um;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return result;
}

void check_output_file(const std::string& path, std::string_view format, const std::vector<std::string>& suffixes) {
  const std::filesystem::path file = path;
  if (file.has_extension() && std::ranges::count(suffixes, lower_case(file.extension().string())) == 0) {
    throw InputError(fmt::format("{}: the format is {}, so the name should end in {}", path, format, suffixes.front()));
  }
  std::error_code ignored;
  if (file.has_parent_path() && !std::filesystem::is_directory(file.parent_path(), ignored)) {
    throw InputError(fmt::format("{}: cannot write: there is no folder {}", path, file.parent_path().string()));
  }
}

void write_output_file(const std::string& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  file << bytes << std::flush;
  if (!file) throw InputError(fmt::format("{}: cannot write: {}", path, std::generic_category().message(errno)));
}

PictureSize parse_size(std::string_view text, uint32_t max_side_px) {
  const std::vector<std::string> words = words_of(text, "x*,");
  const auto side_px = [&](size_t index) {
    const auto number = words.size() == 2 ? parse_number<uint64_t>(words[index]) : std::nullopt;
    if (!number) throw InputError(fmt::format("--size takes WxH in pixels, such as 1920x1080, not \"{}\"", text));
    if (*number < 1 || *number > max_side_px) {
      throw InputError(fmt::format("--size {}: each side must be from 1 to {} pixels", text, max_side_px));
    }
    return static_cast<uint32_t>(*number);
  };
  return {side_px(0), side_px(1)};
}

Window parse_box_um(std::string_view text, std::string_view option) {
  const auto lengths_um = parse_lengths_um(words_of(text, ",;()[]{}"));
  if (!lengths_um || lengths_um->size() != 4) {
    throw InputError(fmt::format("{} takes four numbers x0,y0,x1,y1 in micrometres, such as -5,0,20.5,10, not \"{}\"",
                                 option, text));
  }
  const auto [x0, x1] = std::minmax((*lengths_um)[0], (*lengths_um)[2]);
  const auto [y0, y1] = std::minmax((*lengths_um)[1], (*lengths_um)[3]);
  if (x0 == x1 || y0 == y1) throw InputError(fmt::format("{} {} has no area; it takes x0,y0,x1,y1", option, text));
  return {x0, y0, x1, y1};
}

double parse_length_um(std::string_view option, std::string_view text) {
  const auto lengths_um = parse_lengths_um(words_of(text, ""));
  if (!lengths_um || lengths_um->size() != 1 || lengths_um->front() < 0) {
    throw InputError(
        fmt::format("{} takes a length of 0 or more in micrometres, such as 0.005, not \"{}\"", option, text));
  }
  return lengths_um->front();
}

std::pair<double, double> parse_point_um(std::string_view option, std::string_view text) {
  const auto lengths_um = parse_lengths_um(words_of(text, ",;()[]{}"));
  if (!lengths_um || lengths_um->size() != 2) {
    throw InputError(fmt::format("{} takes two numbers x,y in micrometres, such as 12.5,-3, not \"{}\"", option, text));
  }
  return {(*lengths_um)[0], (*lengths_um)[1]};
}

double tidy(double value) {
  return std::stod(fmt::format("{:.14g}", value));
}

Window to_dbu(const Window& window_um, double dbu_um) {
  return {window_um.x0 / dbu_um, window_um.y0 / dbu_um, window_um.x1 / dbu_um, window_um.y1 / dbu_um};
}

bool LayerPattern::matches(const Layer& candidate, const std::string& styled_name) const {
  const auto fits = [&](const std::string& name) { return fnmatch(spelling.c_str(), name.c_str(), FNM_CASEFOLD) == 0; };
  if (is_name) return fits(styled_name) || fits(candidate.name);
  return layer.value_or(candidate.layer) == candidate.layer &&
         datatype.value_or(candidate.datatype) == candidate.datatype;
}

std::vector<LayerPattern> parse_layers(std::string_view text, std::string_view option) {
  const auto refusal = [&] {
    return InputError(
        fmt::format("{} takes a list of layer/datatype or names, such as 68/20,69/*,met3*, not \"{}\"", option, text));
  };
  const auto number_or_any = [&](std::string_view part) {
    const auto number = parse_number<uint32_t>(part);
    if (!number && part != "*") throw refusal();
    return number;
  };
  std::vector<LayerPattern> patterns;
  std::vector<std::string> items;
  for (std::string& item : boost::split(items, text, boost::is_any_of(",;\n"))) {
    boost::trim(item);
    if (std::ranges::any_of(item, boost::is_alpha())) {
      patterns.push_back({.spelling = item, .is_name = true});
      continue;
    }
    for (const std::string& word : words_of(item, "")) {
      const size_t slash = word.find_first_of("/:");
      const std::string datatype = slash == std::string::npos ? "0" : word.substr(slash + 1);
      patterns.push_back({number_or_any(word.substr(0, slash)), number_or_any(datatype), word});
    }
  }
  if (patterns.empty()) throw refusal();
  return patterns;
}

}  // namespace diecast
