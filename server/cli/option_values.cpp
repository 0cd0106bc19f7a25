#include "server/cli/option_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "layout/error.h"
#include "layout/text.h"
#include "server/base/arguments.h"

namespace diecast {
namespace {

/// "4G", "4 GB" and "4GiB" as "4096". Anything else stays as it is.
std::string in_megabytes(const std::string& text) {
  const size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::optional<double> number = parse_number<double>(std::string_view(text).substr(0, digits));
  std::string unit = lower_case(text.substr(digits));
  std::erase(unit, ' ');
  double factor = 1;
  for (const std::string prefix : {"m", "g", "t"}) {
    if (number && (unit == prefix || unit == prefix + "b" || unit == prefix + "ib")) {
      return fmt::format("{:.0f}", std::ceil(*number * factor));
    }
    factor *= 1024;
  }
  return text;
}

/// We convert values ourselves: CLI11 would read 010 as octal and wrap -1 around.
template <typename Value>
void convert(const Option& option, std::string_view name, const std::string& text, Value& target) {
  if constexpr (std::is_same_v<Value, std::vector<std::string>>) {
    convert(option, name, text, target.emplace_back());
  } else if constexpr (std::is_same_v<Value, std::string>) {
    if (text.empty()) throw InputError(fmt::format("{}: the {} is empty", name, option.placeholder));
    target = text;
  } else if constexpr (std::is_same_v<Value, bool>) {
    const std::string word = lower_case(text);
    target = word == "true" || word == "yes" || word == "on" || word == "1";
    if (!target && word != "false" && word != "no" && word != "off" && word != "0") {
      throw InputError(fmt::format("{} takes true or false, not {}", name, in_quotes(text)));
    }
  } else if (const auto number = parse_number<Value>(option.placeholder == "MB" ? in_megabytes(text) : text)) {
    target = *number;
  } else {
    const std::string kind = std::is_integral_v<Value>
                                 ? fmt::format("a whole number from 0 to {}", std::numeric_limits<Value>::max())
                                 : "a number";
    throw InputError(fmt::format("{} takes {}, not {}", name, kind, in_quotes(text)));
  }
}

}  // namespace

std::string key_of(const Option& option) {
  return is_positional(option) ? option.spelling : option.spelling.substr(option.spelling.find("--") + 2);
}

std::vector<std::string> spellings_of(const Option& option) {
  const size_t comma = option.spelling.find(',');
  if (comma == std::string::npos) return {option.spelling};
  return {option.spelling.substr(0, comma), option.spelling.substr(comma + 1)};
}

bool names_path(const Option& option) {
  constexpr auto kPaths = std::to_array<std::string_view>({"FILE", "DIR", "FILE|DIR", "OLD", "NEW", "A", "B"});
  const std::string& placeholder = option.placeholder;
  return std::ranges::count(kPaths, placeholder) > 0 || placeholder.starts_with("OUT") ||
         placeholder.ends_with(".json");
}

std::string default_of(const Option& option) {
  const auto spell = []<typename Value>(const Value* target) -> std::string {
    if constexpr (std::is_same_v<Value, bool> || std::is_same_v<Value, std::vector<std::string>>) {
      return "";
    } else {
      return *target == Value{} ? "" : fmt::format("{}", *target);
    }
  };
  return std::visit(spell, option.target);
}

void assign(const Option& option, std::string_view name, const std::string& text) {
  std::visit([&](auto* target) { convert(option, name, text, *target); }, option.target);
}

void check_value(const Option& option, std::string_view name, const std::string& text) {
  const auto try_it = [&]<typename Value>(Value* /*target*/) {
    Value scratch{};
    convert(option, name, text, scratch);
  };
  std::visit(try_it, option.target);
}

}  // namespace diecast
