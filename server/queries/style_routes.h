#pragma once

namespace diecast {

class Room;

void add_style_routes(Room& room);

}  // namespace diecast
