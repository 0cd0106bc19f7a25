#include "server/library/library_routes.h"

#include "server/library/listing.h"
#include "server/library/thumbnails.h"
#include "server/library/upload_folder.h"
#include "server/library/upload_routes.h"
#include "server/lobby/lobby.h"
#include "server/site/site.h"

namespace diecast {

std::shared_ptr<Listing> add_library_routes(Site& site, std::shared_ptr<const Occupancy> occupancy) {
  Catalogue& catalogue = site.catalogue;
  const auto thumbnails = catalogue.is_library() ? std::make_shared<Thumbnails>(site) : nullptr;
  const auto uploads = catalogue.upload_folder().empty()
                           ? nullptr
                           : std::make_shared<UploadFolder>(catalogue.upload_folder(), catalogue.upload_quota_bytes());
  auto listing = std::make_shared<Listing>(site, std::move(occupancy), thumbnails, uploads);
  site.add({"GET", "/api/layouts", std::bind_front(&Listing::answer, listing)});
  if (!catalogue.is_library()) return listing;

  site.add({"GET", "/api/thumbnail", std::bind_front(&Listing::thumbnail, listing)});
  add_upload_routes(site, uploads);
  site.rooms.on_opening.emplace_back([&catalogue](Lobby& lobby) { lobby.other_sides().library = &catalogue; });
  return listing;
}

}  // namespace diecast
