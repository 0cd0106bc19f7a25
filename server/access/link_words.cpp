#include "server/access/link_words.h"

#include <fmt/chrono.h>

#include "layout/text.h"
#include "server/access/access.h"

namespace diecast {

std::string describe_terms(const Link& link) {
  std::string terms = link.sha256.empty() ? "every revision" : "revision " + link.sha256.substr(0, 12);
  if (!link.scope.cell.empty()) terms += ", cell " + link.scope.cell;
  if (!link.scope.layers.empty()) terms += ", layers " + spell_layers(link.scope);
  if (!link.label.empty()) terms += "  " + in_quotes(link.label);
  return terms;
}

std::string describe_link(const Link& link) {
  return fmt::format("link {} for a {}, until {:%F %R} UTC, {}", link.id, role_name(link.role),
                     fmt::gmtime(link.expires_unix_s), describe_terms(link));
}

std::string link_to(const std::string& url, const std::string& layout_id, const std::string& code) {
  return link_with_code(layout_id.empty() ? url : url + "?layout=" + layout_id, code);
}

}  // namespace diecast
