#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "server/access/applicant.h"
#include "server/access/link.h"

namespace diecast {

class Database;

/// All that somebody holds. It may reach past what this server serves, so ask only about what is in the catalogue.
/// `path` is always the layout's canonical one.
struct Holdings {
  /// The role that they have in a layout without a shared link.
  [[nodiscard]] std::optional<Role> role(const std::string& layout_id, const std::string& path) const;

  [[nodiscard]] Passes passes(const std::string& layout_id, const std::string& path) const;

  /// What they would get at the layout's door, where the grant also gets its sides and the applicant's address. Without
  /// `shown_sha256`, no link counts as outdated.
  [[nodiscard]] Admission admission(const std::string& layout_id, const std::string& path,
                                    const std::string& wanted_link_id = "",
                                    const std::optional<std::string>& shown_sha256 = {}) const {
    return choose_pass(passes(layout_id, path), wanted_link_id, shown_sha256);
  }

  std::string person;                              ///< As in `Grant`. Empty for a stranger, who should get 401.
  std::string user;                                ///< As in `Grant`.
  Standing standing;                               ///< From a library's link, an API token or the proxy.
  std::set<std::string> owned;                     ///< The ids of layouts whose own printed link they have opened.
  std::map<std::string, std::vector<Link>> links;  ///< By layout id. In every state, newest first.
  bool reads_metrics = false;                      ///< It is an API token made for that, which opens nothing else.
};

/// One trip to the database. This and the next block and throw as `Database` does.
Holdings holdings_of(Database& database, const Applicant& applicant);

/// What is stored for each of `persons`, in a few queries however many they are. That leaves out `user`, and whatever a
/// proxy vouches for.
std::map<std::string, Holdings> holdings_of(Database& database, const std::set<std::string>& persons);

/// A signed-in user's `Grant::person`, which is the same in every browser and on every server.
std::string person_of(const Identity& identity);

}  // namespace diecast
