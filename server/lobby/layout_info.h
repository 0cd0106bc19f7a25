#pragma once

#include <string>

#include "server/access/grant.h"
#include "server/chip/revision.h"

namespace diecast {

/// The serialised `ServerMessage` that describes `chip` to a viewer.
std::string layout_message(const Revision& revision, const Grant& grant);

}  // namespace diecast
