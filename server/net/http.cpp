#include "server/net/http.h"

#include <boost/url/parse_query.hpp>

namespace diecast {

std::map<std::string, std::string> HttpRequest::parameters() const {
  namespace urls = boost::urls;
  const size_t mark = target.find('?');
  if (mark == std::string::npos) return {};
  const auto query = urls::parse_query(std::string_view(target).substr(mark + 1));
  if (!query) throw HttpError(400, "The address has a character that must be written with %, as in %20 for a blank.");
  urls::encoding_opts form;
  form.space_as_plus = true;
  std::map<std::string, std::string> found;
  for (const urls::param_pct_view parameter : *query) found[parameter.key.decode(form)] = parameter.value.decode(form);
  return found;
}

HttpResponse text_response(unsigned status, std::string body) {
  HttpResponse response{status, {{"content-type", "text/plain; charset=utf-8"}}, std::move(body)};
  if (status == 401) response.headers["www-authenticate"] = "Bearer";
  return response;
}

HttpResponse too_large(uint64_t max_body_bytes) {
  return text_response(413, "This request takes a body of at most " + std::to_string(max_body_bytes) + " bytes.");
}

}  // namespace diecast
