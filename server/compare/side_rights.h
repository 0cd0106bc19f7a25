#pragma once

#include <map>
#include <vector>

#include "server/access/grant.h"
#include "server/storage/database.h"

namespace diecast {

struct Holdings;

/// Who may see one layout compared with what. Thread-safe, and blocks and throws as `Database` does.
class SideRights {
public:
  SideRights(Database& database, std::string layout_id) : database_(database), layout_id_(std::move(layout_id)) {}

  /// The sides that have been shared with each link.
  using Shares = std::map<std::string, std::set<std::string>>;
  [[nodiscard]] Shares shares() const;

  /// An empty `link_id` stands for the owners, here, in `Shares` and in `links_with`. Throws `CallError`.
  void share(const std::string& side, const std::string& link_id, bool shared) const;

  /// Lets the links that open a revision now, and will open the next, go on seeing it. A link that is made later has
  /// never opened it: the file may have been cleaned for that very link. Throws `CallError`.
  void share_with_open_links(const std::string& sha256) const;

  [[nodiscard]] std::vector<std::string> links_with(const std::string& side) const;

private:
  Database& database_;
  const std::string layout_id_;
};

/// The layouts that the holder owns one by one or has an unlimited link to, and the sides that have been shared with
/// their link, or with the owners. One who needs no link also has every earlier revision.
Sides sides_of(const Grant& grant, const Holdings& holdings, const SideRights::Shares& shares);

}  // namespace diecast
