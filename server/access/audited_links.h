#pragma once

#include "server/access/access.h"

namespace diecast {

/// The canonical path of each layout that has links, by id. A library has too many to ask about each.
std::map<std::string, std::string> layouts_with_links(Access& access);

// As the methods of `Links`, with a record in the audit log of what `who` has done. They also throw as `audit` does.

Links::Made share_link(Access& access, const Grant& who, const std::string& layout_id, const Link& link);
bool renew_link(Access& access, const Grant& who, const std::string& layout_id, const std::string& link_id,
                const std::string& sha256);
bool revoke_link(Access& access, const Grant& who, const std::string& layout_id, const std::string& link_id);

}  // namespace diecast
