#include "server/library/listing_routes.h"

#include "layout/text.h"
#include "protocol/library.pb.h"
#include "server/sharing/scoped_chip.h"
#include "server/site/lobby.h"
#include "server/site/site.h"

namespace diecast {
namespace {

HttpResponse list_layouts(Site& site, const Applicant& applicant) {
  const std::shared_ptr<Lobby> lobby = site.rooms.lobbies().at(0);
  const Admission admission = lobby->check(applicant);
  if (!admission.grant) {
    const bool renewable = admission.link && admission.state != Link::State::kRevoked;
    throw HttpError(renewable ? 403 : 401, admission.why_not());
  }
  wire::LayoutList list;
  wire::LayoutList::Entry& entry = *list.add_layouts();
  entry.set_id(lobby->options().layout_id);
  entry.set_name(displayable(name_within(admission.grant->scope, lobby->options().layout_name)));
  return {200, {{"content-type", "application/x-protobuf"}}, list.SerializeAsString()};
}

}  // namespace

void add_listing_routes(Site& site) {
  site.add(
      {"GET", "/api/layouts", [&site](const auto&, const auto& applicant) { return list_layouts(site, applicant); }});
}

}  // namespace diecast
