#pragma once

#include <memory>

namespace diecast {

class MarkerDesk;
class ReviewDesk;
class Room;
class Site;

/// Comparisons add to a room's markers, and scripts read both.
struct Desks {
  std::shared_ptr<MarkerDesk> markers;
  std::shared_ptr<ReviewDesk> review;
};

/// Adds every feature's routes and listeners. A feature's state lives in those.
Desks add_features(Room& room);

/// Adds the HTTP routes that every server has.
void add_site_features(Site& site);

}  // namespace diecast
