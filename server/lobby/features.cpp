#include "server/lobby/features.h"

#include "server/markers/marker_routes.h"
#include "server/nets/net_routes.h"
#include "server/presence/presence_routes.h"
#include "server/queries/query_routes.h"
#include "server/queries/style_routes.h"
#include "server/review/review_routes.h"
#include "server/room/exports.h"
#include "server/room/file_tray.h"
#include "server/section/section_routes.h"
#include "server/technology/technology_routes.h"

namespace diecast {

Desks add_features(Room& room, Residents& residents) {
  add_file_routes(room);
  add_export_routes(room);
  add_query_routes(room);
  add_style_routes(room);
  add_technology_routes(room);
  add_net_routes(room);
  add_section_routes(room);
  add_presence_routes(room);
  const std::shared_ptr<MarkerDesk> markers = add_marker_routes(room, residents);
  return {markers, add_review_routes(room, markers)};
}

}  // namespace diecast
