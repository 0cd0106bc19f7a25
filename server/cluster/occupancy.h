#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace diecast {

class Site;
struct HttpRequest;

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
  /// A server of one file leaves the database alone until a proxy has routed a request to it.
  explicit Occupancy(Site& site);
  ~Occupancy();

  /// Every request passes through here.
  void note(const HttpRequest& request);

  /// By layout id. Never waits for the database: this server's part is of this moment, and the others' a second or two
  /// old. It may name layouts that this server does not show.
  [[nodiscard]] std::map<std::string, Occupied> all() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

/// One that the site keeps.
std::shared_ptr<const Occupancy> add_occupancy(Site& site);

}  // namespace diecast
