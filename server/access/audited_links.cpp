#include "server/access/audited_links.h"

#include <soci/soci.h>

#include <algorithm>

#include "server/access/audit.h"
#include "server/access/link_words.h"
#include "server/base/call_error.h"

namespace diecast {

std::map<std::string, std::string> layouts_with_links(Access& access) {
  std::map<std::string, std::string> paths;
  access.database().read([&](soci::session& sql) {
    std::string id;
    std::string path;
    soci::statement rows = (sql.prepare << "SELECT id, path FROM layouts WHERE id IN (SELECT layout FROM links)",
                            soci::into(id), soci::into(path));
    for (rows.execute(); rows.fetch();) paths[id] = path;
  });
  return paths;
}

Links::Made share_link(Access& access, const Grant& who, const std::string& layout_id, const Link& link) {
  Links::Made made = access.links().make(layout_id, link);
  try {
    audit(access.database(), who, Deed::kShared, layout_id, describe_link(made.link));
  } catch (const CallError&) {
    access.links().revoke(layout_id, made.link.id);  // Nobody learns its code, so it should not be listed as active.
    throw;
  }
  return made;
}

bool renew_link(Access& access, const Grant& who, const std::string& layout_id, const std::string& link_id,
                const std::string& sha256) {
  const std::vector<Link> links = access.links().of_layout(layout_id);
  const auto link = std::ranges::find(links, link_id, &Link::id);
  if (link == links.end() || link->revoked) return false;
  audit(access.database(), who, Deed::kShared, layout_id,
        "link " + link_id + " renewed" + (link->sha256.empty() ? "" : " for revision " + sha256.substr(0, 12)));
  return access.links().renew(layout_id, link_id, sha256);
}

bool revoke_link(Access& access, const Grant& who, const std::string& layout_id, const std::string& link_id) {
  if (!access.links().revoke(layout_id, link_id)) return false;
  audit(access.database(), who, Deed::kRevoked, layout_id, "link " + link_id);
  return true;
}

}  // namespace diecast
