#pragma once

#include <memory>

namespace diecast {

class Listing;
class Occupancy;
class Site;

/// The list of layouts and, in a library, thumbnails and uploads.
std::shared_ptr<Listing> add_library_routes(Site& site, std::shared_ptr<const Occupancy> occupancy);

}  // namespace diecast
