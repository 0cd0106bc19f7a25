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

}  // namespace diecast
