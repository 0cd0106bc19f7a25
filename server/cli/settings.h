#pragma once

#include <map>
#include <string_view>

#include "server/base/command.h"

namespace diecast {

inline constexpr std::string_view kAboutSettings =
    "Each option is also a key of the TOML file and an environment variable: --public-url is public-url and\n"
    "DIECAST_PUBLIC_URL. The command line overrides the environment, which overrides the file. --lan=false turns a\n"
    "flag off. diecast generate config prints a file with every key.";

/// An option's value from the TOML file or the environment.
struct Setting {
  std::vector<std::string> texts;  ///< Each is fit for `assign`. There is one unless the option is a list.
  std::string origin;              ///< Such as "team.toml, line 3" or "DIECAST_DEVICE".
};

/// By `key_of` their options.
using Settings = std::map<std::string, Setting>;

/// Such as DIECAST_PUBLIC_URL for "public-url".
std::string variable_of(const std::string& key);

struct SettingsRead {
  Settings settings;  ///< All that are sound, since one of them may say how to report the others.
  std::string fault;  ///< The first unknown key or value of the wrong type, with its origin. Empty if there is none.
};

/// What the TOML `file`, or else $DIECAST_CONFIG, says of `options`, and over that what their variables say. The file's
/// relative paths start at its folder.
SettingsRead read_settings(const std::vector<Option>& options, const std::string& file);

/// A variable that looks like a slip is only warned of, since others' variables share the prefix.
void warn_of_slips(const std::vector<Option>& options);

/// `message`, followed by where those settings that it concerns were made.
std::string with_origins(const std::string& message, const Settings& settings);

}  // namespace diecast
