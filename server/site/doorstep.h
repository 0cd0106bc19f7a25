#pragma once

#include <memory>
#include <string>

#include "server/access/applicant.h"
#include "server/net/peer.h"

namespace diecast {

class Site;

/// A conversation that checks the hello before it opens the layout's room, so that no stranger can have one loaded.
/// It then keeps the room open for as long as it lasts.
std::unique_ptr<Conversation> meet_at_doorstep(Site& site, std::string layout_id, Applicant applicant,
                                               std::shared_ptr<Peer> peer);

}  // namespace diecast
