#pragma once

#include <memory>

namespace diecast {

class MarkerDesk;
class Residents;
class Room;
struct Grant;

/// Throws `CallError`.
void check_may_add_markers(const Grant& grant);

/// Answers the service `Markers`. Other features may `put` sets of their own on the desk that is returned.
std::shared_ptr<MarkerDesk> add_marker_routes(Room& room, Residents& residents);

}  // namespace diecast
