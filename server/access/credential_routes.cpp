#include "server/access/credential_routes.h"

#include "server/access/access.h"
#include "server/site/site.h"

namespace diecast {

void add_credential_routes(Site& site) {
  site.add({"POST", "/api/credential", [&site](const HttpRequest& request, const Applicant& applicant) {
              const Access::Trade trade = site.access.trade(request.body, site.catalogue.all()->at(0).id,
                                                            applicant.credential, request.header("user-agent"));
              if (trade.credential.empty()) throw HttpError(401, trade.refusal);
              HttpResponse response = text_response(200, trade.credential);
              if (!trade.link_id.empty()) response.headers["diecast-link"] = trade.link_id;
              return response;
            }});
  site.add({"DELETE", "/api/credential", [&site](const HttpRequest& /*request*/, const Applicant& applicant) {
              site.access.revoke(applicant.credential);
              return HttpResponse{204};
            }});
}

}  // namespace diecast
