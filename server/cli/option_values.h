#pragma once

#include <string_view>

#include "server/base/command.h"

namespace diecast {

/// The long name without its dashes, such as "public-url", or a positional argument's name.
std::string key_of(const Option& option);

/// Such as "-o" and "--output".
std::vector<std::string> spellings_of(const Option& option);

inline bool is_positional(const Option& option) {
  return !option.spelling.starts_with('-');
}
inline bool is_flag(const Option& option) {
  return std::holds_alternative<bool*>(option.target);
}
inline bool is_list(const Option& option) {
  return std::holds_alternative<std::vector<std::string>*>(option.target);
}
inline bool is_text(const Option& option) {
  return is_list(option) || std::holds_alternative<std::string*>(option.target);
}

/// Whether its placeholder stands for a file or a folder, as FILE, DIR and OUT.png do.
bool names_path(const Option& option);

/// What the target holds, if that is worth showing as a default. Otherwise empty.
std::string default_of(const Option& option);

/// Converts `text` and stores it in the target, or appends it to a list. Throws `InputError`, which calls the option
/// `name`, and never repeats a text, since that may be a secret.
void assign(const Option& option, std::string_view name, const std::string& text);

/// Throws as `assign` would, but stores nothing.
void check_value(const Option& option, std::string_view name, const std::string& text);

}  // namespace diecast
