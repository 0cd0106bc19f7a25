#include "server/cli/settings.h"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>
#include <toml++/toml.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <filesystem>

#include "layout/error.h"
#include "layout/io/side_files.h"
#include "layout/text.h"
#include "server/base/arguments.h"
#include "server/cli/option_values.h"
#include "server/cli/slips.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kVariablePrefix = "DIECAST_";
constexpr size_t kMaxConfigBytes = 1 << 20;

/// Empty if it is not set. White space around it is dropped, such as the line end of a secret that came from a file.
std::string variable_value(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return boost::trim_copy(std::string(value == nullptr ? "" : value));
}

/// PUBLIC_URL and public_url are public-url.
std::string as_key(std::string_view name) {
  std::string key = lower_case(name);
  std::ranges::replace(key, '_', '-');
  return key;
}

std::string nearest_key(const std::vector<Option>& options, std::string_view name) {
  std::vector<std::string> keys(options.size());
  std::ranges::transform(options, keys.begin(), key_of);
  return nearest_word(keys, as_key(name));
}

std::string text_of(const toml::node& node, const Option& option, std::string_view name) {
  if (is_text(option) && node.is_string()) return node.ref<std::string>();
  if (is_flag(option) && node.is_boolean()) return node.ref<bool>() ? "true" : "false";
  if (!is_text(option) && !is_flag(option)) {
    if (node.is_integer()) return fmt::format("{}", node.ref<int64_t>());
    if (node.is_floating_point()) return fmt::format("{}", node.ref<double>());
  }
  const char* kind = is_list(option)   ? "texts in quotes, as in [\"a\", \"b\"]"
                     : is_text(option) ? "one text in quotes"
                     : is_flag(option) ? "true or false, without quotes"
                                       : "a number, without quotes";
  throw InputError(fmt::format("{} takes {}", name, kind));
}

std::vector<std::string> texts_of(const toml::node& node, const Option& option, std::string_view name) {
  if (!is_list(option) || !node.is_array()) return {text_of(node, option, name)};
  std::vector<std::string> texts;
  for (const toml::node& element : *node.as_array()) texts.push_back(text_of(element, option, name));
  return texts;
}

/// No shell has seen these, so ~/ is ours to expand.
Setting checked(Setting setting, const Option& option, std::string_view name, const fs::path& folder) {
  for (std::string& text : setting.texts) {
    check_value(option, name, text);
    if (!names_path(option)) continue;
    const std::string home = variable_value("HOME");
    text = text.starts_with("~/") && !home.empty() ? home + text.substr(1) : (folder / text).string();
  }
  return setting;
}

toml::table parse_file(const std::string& file) {
  const std::string text = read_small_file(file, kMaxConfigBytes);
  if (text.size() > kMaxConfigBytes) throw InputError(file + ": a configuration file can hold at most 1 MiB");
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError(fmt::format("{}, line {}: this is not TOML in UTF-8: {}", file, error.source().begin.line,
                                 error.description()));
  }
}

void add_from_file(Settings& settings, const std::vector<Option>& options, const std::string& file,
                   const toml::key& written, const toml::node& node) {
  const std::string origin = fmt::format("{}, line {}", file, written.source().begin.line);
  const std::string key = as_key(written.str());
  const auto option = std::ranges::find(options, key, key_of);
  if (option == options.end()) {
    const std::string nearest = nearest_key(options, key);
    const std::string hint = node.is_table()   ? "all stand at the top, in no [section]"
                             : nearest.empty() ? "diecast generate config lists them"
                                               : "did you mean " + nearest + "?";
    throw InputError(fmt::format("{}: there is no setting {}; {}", origin, in_quotes(written.str()), hint));
  }
  const std::string name = fmt::format("{}: {}", origin, key);
  const Setting setting = checked({texts_of(node, *option, name), origin}, *option, name, fs::path(file).parent_path());
  if (const auto [other, fresh] = settings.emplace(key, setting); !fresh) {
    throw InputError(fmt::format("{} is also set in {}", name, other->second.origin));
  }
}

std::vector<std::string> texts_in_variable(const std::string& value, const Option& option, const std::string& name) {
  if (!is_list(option)) return {value};
  if (value.starts_with('[')) {
    try {
      return texts_of(toml::parse("list = " + value).at("list"), option, name);
    } catch (const toml::parse_error& error) {
      throw InputError(fmt::format("{} is not a list such as [\"a\", \"b\"]: {}", name, error.description()));
    }
  }
  std::vector<std::string> texts;
  boost::split(texts, value, boost::is_any_of(names_path(option) ? "\n:" : "\n"));
  for (std::string& text : texts) boost::trim(text);
  std::erase(texts, "");
  return texts;
}

/// So that --max-viewers does not count as naming --max.
bool names_option(const std::string& message, const std::string& key) {
  const std::string spelling = "--" + key;
  for (size_t at = message.find(spelling); at != std::string::npos; at = message.find(spelling, at + 1)) {
    const char next = message[at + spelling.size()];
    if (next != '-' && (next < 'a' || next > 'z')) return true;
  }
  return false;
}

}  // namespace

std::string variable_of(const std::string& key) {
  std::string name(kVariablePrefix);
  for (const char letter : key) name += letter == '-' ? '_' : static_cast<char>(std::toupper(letter));
  return name;
}

SettingsRead read_settings(const std::vector<Option>& options, const std::string& file) {
  SettingsRead read;
  const auto attempt = [&](const std::function<void()>& step) {
    try {
      step();
    } catch (const InputError& error) {
      if (read.fault.empty()) read.fault = error.what();
    }
  };
  const std::string chosen = file.empty() ? variable_value(variable_of("config")) : file;
  toml::table table;
  if (!chosen.empty()) attempt([&] { table = parse_file(chosen); });
  for (const auto& entry : table) {
    attempt([&] { add_from_file(read.settings, options, chosen, entry.first, entry.second); });
  }
  for (const Option& option : options) {
    const std::string name = variable_of(key_of(option));
    const std::string value = variable_value(name);
    if (value.empty()) continue;
    attempt([&] {
      const Setting setting = checked({texts_in_variable(value, option, name), name}, option, name, {});
      read.settings[key_of(option)] = setting;
    });
  }
  return read;
}

void warn_of_slips(const std::vector<Option>& options) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view whole = *entry;
    const std::string_view name = whole.substr(0, whole.find('='));
    if (!name.starts_with(kVariablePrefix)) continue;
    const std::string nearest = nearest_key(options, name.substr(kVariablePrefix.size()));
    if (!nearest.empty() && variable_of(nearest) != name) {
      spdlog::warn("{} sets nothing; did you mean {}?", displayable(name), variable_of(nearest));
    }
  }
}

std::string with_origins(const std::string& message, const Settings& settings) {
  // A message that names no option, such as one about a missing file, names the value.
  const bool by_value = message.find(" --") == std::string::npos && !message.starts_with("--");
  const auto is_quoted = [&](const std::string& text) {
    return by_value && (message.starts_with(text + ":") || message.find('"' + text + '"') != std::string::npos);
  };
  std::vector<std::string> origins;
  for (const auto& [key, setting] : settings) {
    if (names_option(message, key) || std::ranges::any_of(setting.texts, is_quoted)) {
      origins.push_back(fmt::format("{} is set in {}", key, setting.origin));
    }
  }
  return origins.empty() ? message : fmt::format("{} ({})", message, fmt::join(origins, "; "));
}

}  // namespace diecast
