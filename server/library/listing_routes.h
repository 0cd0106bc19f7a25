#pragma once

namespace diecast {

class Site;

/// The layouts that an applicant may open.
void add_listing_routes(Site& site);

}  // namespace diecast
