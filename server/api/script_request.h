#pragma once

#include <nlohmann/json_fwd.hpp>

#include "server/api/fields.h"
#include "server/api/script_visit.h"
#include "server/net/http.h"

namespace diecast {

class Site;

/// One request about one layout, from an applicant who may open it. It lives on an errand's thread.
class ScriptRequest {
public:
  ScriptRequest(Site& site, Applicant applicant, Grant grant, std::string layout_id, Fields fields)
      : site(site),
        applicant(std::move(applicant)),
        grant(std::move(grant)),
        layout_id(std::move(layout_id)),
        fields(std::move(fields)) {}

  /// The first use loads the layout, so leave it until the fields have been checked.
  ScriptVisit& visit();

  /// Throws `HttpError` if access has ended during the visit.
  void check_admitted() const;

  /// Of the layout's page, with `fragment` unless that is empty.
  [[nodiscard]] std::string link(const std::string& fragment) const;

  Site& site;
  const Applicant applicant;
  const Grant grant;
  const std::string layout_id;
  const Fields fields;
  std::string file;  ///< The body, where that is a file.

private:
  std::optional<ScriptVisit> visit_;
};

/// The address of a layout's page.
std::string page_of(const Site& site, const std::string& layout_id);

/// Nothing unless the layout is loaded and hashed.
std::optional<std::string> hash_on_show(const Site& site, const std::string& layout_id);

HttpResponse json_response(const nlohmann::ordered_json& json, unsigned status = 200);

}  // namespace diecast
