#pragma once

#include "server/access/access.h"

namespace diecast {

// As the methods of `Links`, with a record in the audit log of what `who` has done. They also throw as `audit` does.

Links::Made share_link(Access& access, const Grant& who, const std::string& layout_id, const Link& link);
bool renew_link(Access& access, const Grant& who, const std::string& layout_id, const std::string& link_id,
                const std::string& sha256);
bool revoke_link(Access& access, const Grant& who, const std::string& layout_id, const std::string& link_id);

}  // namespace diecast
