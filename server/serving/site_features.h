#pragma once

namespace diecast {

class Site;

/// Adds the HTTP routes that every server has.
void add_site_features(Site& site);

}  // namespace diecast
