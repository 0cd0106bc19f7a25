#include "server/access/standing.h"

#include <algorithm>
#include <array>

#include "server/base/arguments.h"

namespace diecast {

const char* role_name(Role role) {
  constexpr std::array<const char*, 3> kNames = {"viewer", "reviewer", "owner"};
  return kNames.at(static_cast<size_t>(role) - 1);
}

std::optional<Role> parse_role(std::string_view name) {
  for (const Role role : {Role::kViewer, Role::kReviewer, Role::kOwner}) {
    if (lower_case(std::string(name)) == role_name(role)) return role;
  }
  return std::nullopt;
}

void Standing::add(const std::string& folder, Role role) {
  Role& held = roles.try_emplace(folder, role).first->second;
  held = std::max(held, role);
}

std::optional<Role> Standing::in(std::string_view path) const {
  std::optional<Role> highest;
  for (const auto& [folder, role] : roles) {
    if (role > highest && lies_in(path, folder)) highest = role;
  }
  return highest;
}

Standing Standing::within(const std::vector<std::string>& places) const {
  Standing kept;
  for (const std::string& place : places) {
    for (const auto& [folder, role] : roles) {
      if (lies_in(place, folder)) {
        kept.add(place, role);
      } else if (lies_in(folder, place)) {
        kept.add(folder, role);
      }
    }
  }
  return kept;
}

}  // namespace diecast
