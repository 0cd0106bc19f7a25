#pragma once

#include <memory>

namespace diecast {

class MarkerDesk;
class Residents;
class ReviewDesk;
class Room;

/// Comparisons add to a room's markers, and scripts read both.
struct Desks {
  std::shared_ptr<MarkerDesk> markers;
  std::shared_ptr<ReviewDesk> review;
};

/// Adds every feature's routes and listeners. A feature's state lives in those.
Desks add_features(Room& room, Residents& residents);

}  // namespace diecast
