#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "server/access/sides.h"
#include "server/access/standing.h"

namespace diecast {

/// The part of a layout that a link opens.
struct Scope {
  std::string cell;                                   ///< With all below it. Empty for every cell.
  std::vector<std::pair<uint32_t, uint32_t>> layers;  ///< Layer and datatype, sorted. Empty for every layer.

  [[nodiscard]] bool whole() const { return cell.empty() && layers.empty(); }
  friend auto operator<=>(const Scope&, const Scope&) = default;
};

/// What one person may do with one layout.
struct Grant {
  /// Who shares turns and allowances. A link's guests count as one, since a link can make any number of them.
  [[nodiscard]] const std::string& party() const { return link_id.empty() ? person : link_id; }

  std::string person;  ///< Names the browser, signed-in user or API token, across restarts. Not secret.
  Role role = Role::kViewer;
  Scope scope;
  std::string link_id;   ///< Of the link that gave it, if one did.
  std::string revision;  ///< The SHA-256 of the only revision that it opens. Empty for every revision.
  std::shared_ptr<CurrentSides> sides = std::make_shared<CurrentSides>();  ///< Shared by its copies.
  std::string user;     ///< Who has signed in, or a token's label. Empty for a browser that only holds links.
  std::string address;  ///< Where the request came from, for the audit log.
  Standing standing;    ///< The person's, within what this server serves.
};

}  // namespace diecast
