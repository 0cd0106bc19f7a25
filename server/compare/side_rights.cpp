#include "server/compare/side_rights.h"

#include <soci/soci.h>

#include <algorithm>

#include "server/access/holdings.h"
#include "server/storage/saving.h"

namespace diecast {

using soci::into;
using soci::use;

Sides sides_of(const Grant& grant, const Holdings& holdings, const SideRights::Shares& shares) {
  Sides sides{.every_revision = grant.link_id.empty(), .ids = holdings.owned};
  const auto shared = shares.find(grant.link_id);
  if (shared != shares.end() && (!grant.link_id.empty() || grant.role == Role::kOwner)) {
    sides.ids.insert(shared->second.begin(), shared->second.end());
  }
  const auto is_unlimited = [](const Link& link) {
    return link.scope.whole() && link.sha256.empty() && link.state({}) == Link::State::kActive;
  };
  for (const auto& [layout_id, links] : holdings.links) {
    if (std::ranges::any_of(links, is_unlimited)) sides.ids.insert(layout_id);
  }
  return sides;
}

SideRights::Shares SideRights::shares() const {
  Shares shares;
  database_.read([&](soci::session& sql) {
    std::string link;
    std::string side;
    soci::statement rows = (sql.prepare << "SELECT link, side FROM shared_sides WHERE layout = :layout", into(link),
                            into(side), use(layout_id_));
    for (rows.execute(); rows.fetch();) shares[link].insert(side);
  });
  return shares;
}

void SideRights::share(const std::string& side, const std::string& link_id, bool shared) const {
  save(database_, [&](soci::session& sql) {
    sql << (shared ? "INSERT INTO shared_sides VALUES (:layout, :link, :side) ON CONFLICT DO NOTHING"
                   : "DELETE FROM shared_sides WHERE layout = :layout AND link = :link AND side = :side"),
        use(layout_id_), use(link_id), use(side);
  });
}

void SideRights::share_with_open_links(const std::string& sha256) const {
  const long long now = unix_now_s();
  save(database_, [&](soci::session& sql) {
    sql << "DELETE FROM shared_sides WHERE link <> '' AND link NOT IN (SELECT id FROM links)";
    sql << "INSERT INTO shared_sides SELECT layout, id, :side FROM links"
           " WHERE layout = :layout AND sha256 = '' AND revoked = 0 AND expires > :now ON CONFLICT DO NOTHING",
        use(sha256), use(layout_id_), use(now);
  });
}

std::vector<std::string> SideRights::links_with(const std::string& side) const {
  std::vector<std::string> ids;
  for (const auto& [link_id, sides] : shares()) {
    if (sides.contains(side)) ids.push_back(link_id);
  }
  return ids;
}

}  // namespace diecast
