#pragma once

#include <string>

#include "server/access/link.h"

namespace diecast {

/// Such as `revision 0123456789ab, cell adc  "Fab"`.
std::string describe_terms(const Link& link);

/// With its id, role and life too, for the audit log.
std::string describe_link(const Link& link);

/// `--days`, in seconds. Throws `InputError`.
int64_t parse_life_s(const std::string& days, int64_t max_life_s);

/// The address of a link. In a library it names the layout, and otherwise `layout_id` is empty.
std::string link_to(const std::string& url, const std::string& layout_id, const std::string& code);

}  // namespace diecast
