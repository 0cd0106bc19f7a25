#include "server/signin/credential_routes.h"

#include "server/access/access.h"
#include "server/site/site.h"

namespace diecast {
namespace {

HttpResponse trade_code(Site& site, const HttpRequest& request, const Applicant& applicant) {
  std::string layout_id = site.access.layout_of_code(request.body);
  // The code then counts as unknown, as it is no library's either.
  if (!layout_id.empty() && !site.rooms.is_open(layout_id) && !site.catalogue.find(layout_id)) layout_id.clear();
  const Access::Trade trade = site.access.trade(request.body, layout_id, applicant, request.header("user-agent"));
  if (!trade.refusal.empty()) throw HttpError(401, trade.refusal);
  HttpResponse response = text_response(200, trade.credential);
  if (!trade.link_id.empty()) response.headers["diecast-link"] = trade.link_id;
  if (!layout_id.empty()) response.headers["diecast-layout"] = layout_id;
  return response;
}

}  // namespace

void add_credential_routes(Site& site) {
  site.add({"POST", "/api/credential", std::bind_front(trade_code, std::ref(site))});
  site.add({"DELETE", "/api/credential", [&site](const HttpRequest& /*request*/, const Applicant& applicant) {
              site.access.revoke(applicant.credential);
              return HttpResponse{204};
            }});
}

}  // namespace diecast
