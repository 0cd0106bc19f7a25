#include "server/site/features.h"

#include "server/access/credential_routes.h"
#include "server/api/api_routes.h"
#include "server/calls/file_tray.h"
#include "server/cluster/occupancy.h"
#include "server/library/library_routes.h"
#include "server/markers/marker_routes.h"
#include "server/nets/net_routes.h"
#include "server/presence/presence_routes.h"
#include "server/queries/query_routes.h"
#include "server/review/review_routes.h"
#include "server/section/section_routes.h"
#include "server/sharing/exports.h"
#include "server/styles/style_routes.h"
#include "server/technology/technology_routes.h"

namespace diecast {

Desks add_features(Room& room) {
  add_file_routes(room);
  add_export_routes(room);
  add_query_routes(room);
  add_style_routes(room);
  add_technology_routes(room);
  add_net_routes(room);
  add_section_routes(room);
  add_presence_routes(room);
  const std::shared_ptr<MarkerDesk> markers = add_marker_routes(room);
  return {markers, add_review_routes(room, markers)};
}

void add_site_features(Site& site) {
  add_credential_routes(site);

  add_api_routes(site, add_library_routes(site, add_occupancy(site)));
}

}  // namespace diecast
