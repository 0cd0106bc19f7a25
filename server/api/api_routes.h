#pragma once

#include <memory>

namespace diecast {

class Listing;
class Site;

/// Adds all that is under /api/v1/, as docs/api.md describes it.
void add_api_routes(Site& site, const std::shared_ptr<Listing>& listing);

}  // namespace diecast
