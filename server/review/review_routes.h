#pragma once

#include <memory>

namespace diecast {

class MarkerDesk;
class ReviewDesk;
class Room;

/// Reports sum up `markers`.
std::shared_ptr<ReviewDesk> add_review_routes(Room& room, const std::shared_ptr<MarkerDesk>& markers);

}  // namespace diecast
