#pragma once

#include "server/compare/side_store.h"

namespace diecast {

class MarkerDesk;
class Room;
class Seat;
struct Caller;

/// All that a lobby needs of comparisons. Thread-safe.
class Comparing {
public:
  /// Adds the service's routes to `room`. `on_shared` is called after a change in who may see which side, and must give
  /// every grant its new `sides`. `reading` is how the layout's own file is opened, and `folder` as for `SideFinder`.
  /// The first two must outlive this.
  Comparing(Room& room, Residents& residents, const ChipOptions& reading, const std::string& folder,
            std::shared_ptr<MarkerDesk> markers, std::function<void()> on_shared);
  ~Comparing();

  /// Call it before `next` is shown to anybody, once its chip is a resident.
  void on_reload(const Revision& replaced, const Revision& next);

  /// Another side's chip, cut down to the caller's scope. Null for the layout itself. Takes as long as loading does.
  /// Throws `CallError`, `InputError` and `query::Stopped`.
  std::shared_ptr<const Chip> open_side(const Caller& caller, const std::string& id);

  /// Call it about once a second.
  void tidy();

  SideStore store;

private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Tells a seat that its grant has gained sides.
void announce_sides(const Seat& seat);

}  // namespace diecast
