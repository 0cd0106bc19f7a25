#pragma once

#include <memory>

namespace diecast {

class MarkerDesk;
class Room;
class Site;

/// Adds every feature's routes and listeners. A feature's state lives in those. Returns the room's markers, which
/// comparisons add to.
std::shared_ptr<MarkerDesk> add_features(Room& room);

/// Adds the HTTP routes that every server has.
void add_site_features(Site& site);

}  // namespace diecast
