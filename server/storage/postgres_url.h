#pragma once

#include <chrono>
#include <string>

namespace diecast {

/// What `--database` says.
struct PostgresUrl {
  /// Throws `InputError`, whose message quotes nothing of `text`.
  explicit PostgresUrl(const std::string& text);

  std::string name;               ///< For messages: without the password.
  std::string for_libpq;          ///< With our defaults, and without the blanks at which SOCI would split it.
  std::chrono::seconds patience;  ///< Its `connect_timeout`.
};

}  // namespace diecast
