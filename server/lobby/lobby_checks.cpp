// The part of a lobby that asks who may come in, and who may stay.

#include <algorithm>

#include "protocol/diecast.pb.h"
#include "server/access/access.h"
#include "server/access/holdings.h"
#include "server/catalogue/catalogue.h"
#include "server/compare/side_rights.h"
#include "server/lobby/lobby.h"
#include "server/lobby/visit.h"
#include "server/storage/database_error.h"

namespace diecast {
namespace {

Refusal roles_changed() {
  return {wire::CLOSE_CODE_SERVER_ERROR, "Your roles on this server have changed."};
}

Standing served_part(const Standing& standing, const Catalogue* catalogue) {
  return catalogue == nullptr ? Standing() : standing.within(catalogue->places());
}

/// A library opens its other layouts to those with a role in them, and nothing outside itself to anybody.
Sides sides_here(const Grant& grant, const Holdings& holdings, const SideRights::Shares& shares,
                 const Catalogue* catalogue) {
  Sides sides = sides_of(grant, holdings, shares);
  if (catalogue == nullptr || !catalogue->is_library()) return sides;
  std::erase_if(sides.ids,
                [&](const std::string& id) { return !Sides::is_revision(id) && !catalogue->listed_path(id); });
  for (const auto& [folder, role] : grant.standing.roles) sides.folders.insert(folder);
  sides.lies_within = [catalogue](const std::string& id, const std::set<std::string>& folders) {
    const std::optional<std::string> path = catalogue->listed_path(id);
    return path && std::ranges::any_of(folders, [&](const std::string& folder) { return lies_in(*path, folder); });
  };
  return sides;
}

}  // namespace

bool Lobby::in_library() const {
  return options_.catalogue != nullptr && options_.catalogue->is_library();
}

Admission Lobby::check(const Applicant& applicant) {
  return check(applicant, holdings_of(access_.database(), applicant));
}

Admission Lobby::check(const Applicant& applicant, const Holdings& holdings) {
  std::unique_lock lock(mutex_);
  Admission admission = holdings.admission(options_.layout_id, path_, applicant.link_id, known_sha256());
  lock.unlock();
  if (!admission.grant) return admission;
  Grant& grant = *admission.grant;
  grant.address = applicant.address;
  grant.standing = served_part(holdings.standing, options_.catalogue);
  const SideRights::Shares shares = SideRights(access_.database(), options_.layout_id).shares();
  grant.sides->set(sides_here(grant, holdings, shares, options_.catalogue));
  return admission;
}

bool Lobby::renew_lease(const Applicant& applicant) {
  if (!applicant.identity || applicant.lease.empty()) return false;
  const Identity& now = *applicant.identity;
  bool renewed = false;
  const std::scoped_lock lock(mutex_);
  for (const auto& [visit, link] : visits_) {
    const Identity* then = visit->signed_in_as();
    if (then == nullptr || then->user != now.user || visit->lease() != applicant.lease) continue;
    if (now.standing != then->standing) {
      visit->turn_out(roles_changed());
    } else if (visit->renew_lease()) {
      renewed = true;
    }
  }
  return renewed;
}

/// Another process may have revoked or shared something, so only the database can tell. If that fails, all stay as they
/// are until it answers again. One who loses a side is sent away to connect again, so that no picture, marker or file
/// of it is left within reach.
void Lobby::recheck() {
  const std::scoped_lock in_order(recheck_mutex_);
  std::set<std::string> persons;
  std::set<uint32_t> present;  // Whoever comes later knows better than what is read here.
  std::unique_lock lock(mutex_);
  for (const auto& [visit, link] : visits_) {
    persons.insert(visit->grant().person);
    present.insert(visit->seat_id());
  }
  lock.unlock();
  if (persons.empty()) return;

  std::map<std::string, Holdings> held;
  SideRights::Shares shares;
  try {
    if (in_library() && access_.path_of(options_.layout_id) != path_) {
      return dismiss({wire::CLOSE_CODE_UNKNOWN_LAYOUT, "This layout has been deleted or moved."});
    }
    held = holdings_of(access_.database(), persons);
    shares = SideRights(access_.database(), options_.layout_id).shares();
    recheck_failed_ = false;
  } catch (const DatabaseError& error) {
    if (!std::exchange(recheck_failed_, true)) log_failure(error);
    return;
  }

  std::set<uint32_t> gainers;
  lock.lock();
  for (auto& [visit, link] : visits_) {
    if (!present.contains(visit->seat_id())) continue;
    const Grant& grant = visit->grant();
    Holdings& holdings = held[grant.person];
    if (const Identity* identity = visit->signed_in_as()) holdings.standing = identity->standing;
    const Passes passes = holdings.passes(options_.layout_id, path_);
    const auto fresh = std::ranges::find(passes.links, grant.link_id, &Link::id);
    if (link ? fresh == passes.links.end() : !passes.role) {
      visit->turn_out({wire::CLOSE_CODE_UNAUTHORIZED, Admission().why_not()});
      continue;
    }
    if (link) {
      link = *fresh;
      brief(*visit, link);
    }
    const Sides sides = sides_here(grant, holdings, shares, options_.catalogue);
    const bool lost = !std::ranges::includes(sides.ids, grant.sides->get()->ids);
    const bool changed = grant.sides->set(sides);
    if ((!link && passes.role != grant.role) || served_part(holdings.standing, options_.catalogue) != grant.standing) {
      visit->turn_out(roles_changed());
    } else if (lost) {
      visit->turn_out({wire::CLOSE_CODE_SERVER_ERROR, "Access to the other side of a comparison has ended."});
    } else if (changed) {
      gainers.insert(visit->seat_id());
    }
  }
  lock.unlock();
  for (const std::shared_ptr<Seat>& seat : room_.seats()) {
    if (gainers.contains(seat->id)) announce_sides(*seat);
  }
}

}  // namespace diecast
