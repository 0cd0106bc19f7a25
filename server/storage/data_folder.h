#pragma once

#include <filesystem>
#include <string>

#include "server/base/command.h"

namespace diecast {

/// Within the data folder, unless `--uploads` names another.
inline constexpr const char* kUsualUploads = "uploads";
/// Within that, the files that are not whole yet.
inline constexpr const char* kArrivingUploads = ".arriving";

/// `--data`, bound to `folder`.
Option data_option(std::string& folder);

/// `--database`, bound to `url`.
Option database_option(std::string& url);

/// `folder`, or `$XDG_STATE_HOME/diecast` if that is empty. Throws `InputError`.
std::filesystem::path data_folder_path(const std::string& folder);

/// The same, made with mode 0700 if it is not there.
std::filesystem::path make_data_folder(const std::string& folder);

/// The same for a command that a new, empty database would mislead. Makes nothing, and throws `InputError` unless the
/// folder holds a database or `database_url` names another.
std::filesystem::path used_data_folder(const std::string& folder, const std::string& database_url);

}  // namespace diecast
