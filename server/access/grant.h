#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "server/access/sides.h"

namespace diecast {

/// Each may do all that those before it may. The numbers are those of the protocol.
enum class Role : uint8_t { kViewer = 1, kReviewer, kOwner };

/// The part of a layout that a link opens.
struct Scope {
  std::string cell;                                   ///< With all below it. Empty for every cell.
  std::vector<std::pair<uint32_t, uint32_t>> layers;  ///< Layer and datatype, sorted. Empty for every layer.

  [[nodiscard]] bool whole() const { return cell.empty() && layers.empty(); }
  friend auto operator<=>(const Scope&, const Scope&) = default;
};

/// What one browser may do with one layout.
struct Grant {
  std::string person;  ///< Names the browser, across restarts. Not secret.
  Role role = Role::kViewer;
  Scope scope;
  std::string link_id;   ///< Of the link that gave it, if one did.
  std::string revision;  ///< The SHA-256 of the only revision that it opens. Empty for every revision.
  std::shared_ptr<CurrentSides> sides = std::make_shared<CurrentSides>();  ///< Shared by its copies.
  std::string user;     ///< Who has signed in, or a token's label. Empty for a browser that only holds links.
  std::string address;  ///< Where the request came from, for the audit log.
};

}  // namespace diecast
