#include "server/access/link.h"

#include <algorithm>
#include <tuple>

namespace diecast {

Link::State Link::state(const std::optional<std::string>& shown_sha256) const {
  if (revoked) return State::kRevoked;
  if (expires_unix_s <= unix_now_s()) return State::kExpired;
  return sha256.empty() || !shown_sha256 || sha256 == *shown_sha256 ? State::kActive : State::kOutdated;
}

const char* why_closed(Link::State state) {
  if (state == Link::State::kRevoked) return "The layout's owner has revoked this link.";
  if (state == Link::State::kExpired) return "This link has expired. Ask the layout's owner to renew it.";
  return "The layout has changed, and this link is for an earlier revision. Ask the layout's owner to renew it.";
}

Admission choose_pass(const Passes& passes, const std::string& wanted_link_id,
                      const std::optional<std::string>& shown_sha256) {
  const auto active = [&](const Link& link) { return link.state(shown_sha256) == Link::State::kActive; };
  const auto best = std::ranges::max_element(passes.links, {}, [&](const Link& link) {
    return std::tuple(active(link), link.id == wanted_link_id, link.scope.cell.empty(), link.scope.layers.empty(),
                      link.role);
  });
  const bool found = best != passes.links.end();
  const auto beats = [&](Role role) {
    return found && active(*best) && (best->id == wanted_link_id || (best->scope.whole() && best->role > role));
  };
  if (passes.role && !beats(*passes.role))
    return {Grant{.person = passes.person, .role = *passes.role, .user = passes.user}};
  if (!found) return {};
  const Link::State state = best->state(shown_sha256);
  if (state != Link::State::kActive) return {std::nullopt, *best, state};
  return {Grant{.person = passes.person,
                .role = best->role,
                .scope = best->scope,
                .link_id = best->id,
                .revision = best->sha256,
                .user = passes.user},
          *best};
}

}  // namespace diecast
