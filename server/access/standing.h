#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/base/fence.h"

namespace diecast {

/// Each may do all that those before it may. The numbers are those of the protocol.
enum class Role : uint8_t { kViewer = 1, kReviewer, kOwner };

/// "viewer", "reviewer" or "owner".
const char* role_name(Role role);
/// In any letter case.
std::optional<Role> parse_role(std::string_view name);

/// The roles that somebody has without a shared link, each in a folder and all below it, or for one file.
struct Standing {
  /// Never lowers a role.
  void add(const std::string& folder, Role role);

  /// The highest that applies to a canonical path.
  [[nodiscard]] std::optional<Role> in(std::string_view path) const;

  /// The same within `places`, and nothing elsewhere.
  [[nodiscard]] Standing within(const std::vector<std::string>& places) const;

  friend bool operator==(const Standing&, const Standing&) = default;

  std::map<std::string, Role> roles;  ///< By canonical path.
};

}  // namespace diecast
