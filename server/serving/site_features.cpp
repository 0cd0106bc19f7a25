#include "server/serving/site_features.h"

#include "server/api/api_routes.h"
#include "server/cluster/occupancy.h"
#include "server/library/library_routes.h"
#include "server/signin/credential_routes.h"

namespace diecast {

void add_site_features(Site& site) {
  add_credential_routes(site);
  add_api_routes(site, add_library_routes(site, add_occupancy(site)));
}

}  // namespace diecast
