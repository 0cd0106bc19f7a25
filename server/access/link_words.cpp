#include "server/access/link_words.h"

#include <fmt/chrono.h>

#include "layout/error.h"
#include "layout/text.h"
#include "server/access/access.h"
#include "server/base/arguments.h"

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

int64_t parse_life_s(const std::string& days, int64_t max_life_s) {
  const double life_s = parse_number<double>(days).value_or(0) * Link::kDayS;
  if (life_s < 1 || life_s > static_cast<double>(max_life_s)) {
    throw InputError(
        fmt::format("--days takes a number above 0 and up to {}, not {}", max_life_s / Link::kDayS, in_quotes(days)));
  }
  return static_cast<int64_t>(life_s);
}

std::string link_to(const std::string& url, const std::string& layout_id, const std::string& code) {
  return link_with_code(layout_id.empty() ? url : url + "?layout=" + layout_id, code);
}

}  // namespace diecast
