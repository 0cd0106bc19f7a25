#pragma once

#include "server/bench/room_view.h"
#include "tests/server/harness.h"

namespace diecast {

/// A viewer who has joined the room, and does with its news what a page does.
class Guest : public TestViewer {
public:
  explicit Guest(LocalServer& server, Role role = Role::kReviewer, const Scope& scope = {});

  /// Handles messages until `condition` holds. Throws if it never does.
  void await(const std::function<bool()>& condition);

  /// Handles what has come already.
  void catch_up();

  /// Waits until this guest has heard of all that `other` has said so far.
  void hear_out(Guest& other);

  /// Waits until the server has this guest follow the head of the chain of `other`.
  void follow(const Guest& other, const Guest& head);
  void follow(const Guest& leader) { follow(leader, leader); }

  /// Waits for the leader's camera to be `led`, and returns it as fitted to a screen of this size.
  Camera await_leader(const Camera& led, int64_t width_px, int64_t height_px);

  /// With the default layers, and whatever `edit` changes.
  void show(CellIndex top_cell, const std::function<void(wire::Show&)>& edit = nullptr);

  [[nodiscard]] const wire::Member& member(const Guest& other) const { return room.members.at(other.seat); }

  uint32_t seat = 0;
  wire::LayoutInfo info;
  RoomView room;
  std::vector<wire::RoomNews> news;  ///< All so far.

private:
  void take_news();

  uint32_t generation_ = 0;
  int renamings_ = 0;
};

}  // namespace diecast
