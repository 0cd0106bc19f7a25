#pragma once

#include <filesystem>
#include <string>

#include "server/base/command.h"

namespace diecast {

/// `--data`, bound to `folder`.
Option data_option(std::string& folder);

/// `--database`, bound to `url`.
Option database_option(std::string& url);

/// `folder`, or `$XDG_STATE_HOME/diecast` if that is empty; made with mode 0700 if it is not there.
/// Throws `InputError`.
std::filesystem::path make_data_folder(const std::string& folder);

/// The same for a command that a new, empty database would mislead. Makes nothing, and throws `InputError` unless the
/// folder holds a database or `database_url` names another.
std::filesystem::path used_data_folder(const std::string& folder, const std::string& database_url);

}  // namespace diecast
