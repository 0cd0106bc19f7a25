#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace diecast {

class Site;

/// One who looks at a layout, as `wire::Person` has it.
struct Occupant {
  std::string id;
  std::string name;
  uint32_t colour = 0;

  friend bool operator==(const Occupant&, const Occupant&) = default;
};

/// A layout that is loaded, or loading, on some server.
struct Occupied {
  size_t servers = 0;            ///< That hold it.
  std::vector<Occupant> people;  ///< Each once, however many tabs they have open. Sorted by id.
};

/// Who is in each layout, on any server of one database. A thread swaps news with the other servers, and sends a room's
/// viewers away to connect again when the proxy has begun to route their layout elsewhere. Thread-safe.
class Occupancy {
public:
  /// Adds to the site's hooks, so it must last for as long as the site answers, and no longer than its rooms.
  /// `period` is how often it asks the database, and the unit of all its patience.
  explicit Occupancy(Site& site, std::chrono::milliseconds period = std::chrono::seconds(1));
  ~Occupancy();

  /// By layout id. Never waits for the database: this server's part is of this moment, and the others' a second or two
  /// old. It may name layouts that this server does not show.
  [[nodiscard]] std::map<std::string, Occupied> all() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace diecast
