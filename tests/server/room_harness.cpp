#include "tests/server/room_harness.h"

namespace diecast {

Guest::Guest(LocalServer& server, Role role, const Scope& scope) : TestViewer(server, role, scope) {
  info = until(wire::ServerMessage::kLayout).layout();
  seat = call<wire::Member>(introduction("")).seat();
  await([&] { return room.members.contains(seat); });
}

void Guest::take_news() {
  for (wire::RoomNews& heard : room.hear(*this)) news.push_back(std::move(heard));
}

void Guest::await(const std::function<bool()>& condition) {
  take_news();
  if (condition()) return;
  until([&](const wire::ServerMessage& message) {
    if (message.has_layout()) info = message.layout();
    take_news();
    return condition();
  });
}

void Guest::catch_up() {
  messages_before_pong();
  take_news();
}

void Guest::hear_out(Guest& other) {
  const std::string name = "Name " + std::to_string(++other.renamings_);
  other.tell(introduction(name));
  other.socket.flush(time_point_at(now_s() + kPatienceS));
  await([&] { return room.members.contains(other.seat) && member(other).person().name() == name; });
}

void Guest::follow(const Guest& other, const Guest& head) {
  tell(follow_request(other.seat));
  await([&] { return room.guidance.leader() == head.seat; });
}

Camera Guest::await_leader(const Camera& led, int64_t width_px, int64_t height_px) {
  await([&] {
    const std::optional<Camera> seen = room.leaders_camera(led.viewport.width, led.viewport.height);
    return seen && seen->viewport == led.viewport && seen->grid == led.grid && seen->moving == led.moving;
  });
  Camera camera = room.leaders_camera(width_px, height_px).value();
  camera.sequence = led.sequence;
  return camera;
}

void Guest::show(CellIndex top_cell, const std::function<void(wire::Show&)>& edit) {
  wire::ClientMessage message;
  wire::Show& show = *message.mutable_show();
  show.set_generation(++generation_);
  show.set_revision(revision);
  show.set_top_cell(top_cell);
  for (const wire::Row& row : info.rows()) show.add_row_visible(row.visible());
  if (edit) edit(show);
  send(message);
}

}  // namespace diecast
