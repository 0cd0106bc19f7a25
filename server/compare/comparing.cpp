#include "server/compare/comparing.h"

#include <algorithm>

#include "server/access/access.h"
#include "server/access/audit.h"
#include "server/chip/background.h"
#include "server/compare/compare_desk.h"
#include "server/compare/other_picture.h"

namespace diecast {

struct Comparing::State {
  wire::SideShares share(const Grant& grant, const wire::ShareSideRequest& request) const {
    if (request.side() == Sides::kSelf || request.side() == room.layout_id ||
        !grant.sides->get()->has(request.side())) {
      throw CallError(CallError::kForbidden, "This browser has no such side to share.");
    }
    const bool of_owners =
        Sides::is_revision(request.side()) || std::ranges::count(finder.rights.links_with(request.side()), "") > 0;
    if (request.has_shared()) {
      // Being a guest of another layout is no right to pass it on.
      if (!of_owners && std::ranges::count(room.access.owned_layouts(grant), request.side()) == 0) {
        throw CallError(CallError::kForbidden, "Only an owner of the other layout can share it.");
      }
      const std::string& link_id = request.link_id();
      if (!link_id.empty() &&
          std::ranges::count(room.access.links().of_layout(room.layout_id), link_id, &Link::id) == 0) {
        throw CallError(CallError::kInvalid, "This layout has no such link.");
      }
      audit(room.access.database(), grant, request.shared() ? Deed::kShared : Deed::kRevoked, room.layout_id,
            "side " + request.side() + (link_id.empty() ? " for the owners" : " for link " + link_id));
      finder.rights.share(request.side(), link_id, request.shared());
      on_shared();
    }
    wire::SideShares shares;
    for (const std::string& link_id : finder.rights.links_with(request.side())) shares.add_link_ids(link_id);
    return shares;
  }

  State(Room& room, SideStore& store, const std::string& file, const std::string& folder,
        std::shared_ptr<MarkerDesk> markers, std::function<void()> on_shared)
      : room(room),
        on_shared(std::move(on_shared)),
        finder(room.access, store, room.layout_id, file, folder),
        desk(room, store, finder, std::move(markers)) {}

  Room& room;
  const std::function<void()> on_shared;
  const SideFinder finder;
  CompareDesk desk;
};

Comparing::Comparing(Room& room, Residents& residents, const ChipOptions& reading, const std::string& folder,
                     std::shared_ptr<MarkerDesk> markers, std::function<void()> on_shared)
    : store(residents, reading),
      state_(std::make_unique<State>(room, store, reading.file, folder, std::move(markers), std::move(on_shared))) {
  State& state = *state_;
  store.on_giving_way = [&state] { state.desk.give_way(); };
  room.on_revision.emplace_back([&state](const auto& revision) { state.desk.set_revision(*revision); });

  Routes& routes = room.routes;
  routes.add<wire::OtherSidesRequest>(Role::kViewer, Lane::kLong, [&state](const Caller& caller, const auto&) {
    return state.finder.list(caller.seat->grant);
  });
  routes.add<wire::AdoptSideRequest>(Role::kOwner, Lane::kLong, [&state](const Caller& caller, const auto& request) {
    const Side side = state.finder.adopt(request.handle());
    state.on_shared();
    return state.finder.describe(side, caller.seat->grant);
  });
  routes.add<wire::ShareSideRequest>(Role::kOwner, Lane::kStore, [&state](const Caller& caller, const auto& request) {
    return state.share(caller.seat->grant, request);
  });
  routes.add<wire::CompareRequest>(Role::kViewer, Lane::kStore, [&state](const Caller& caller, const auto& request) {
    state.desk.ask(caller, request);
    return wire::CompareAccepted();
  });
  routes.add<wire::OtherPictureRequest>(
      Role::kViewer, Lane::kLong, [&state](const Caller& caller, const auto& request) {
        const std::shared_ptr<const Compared> compared = state.desk.result_for(caller);
        return in_background([&] { return draw_other(*compared, caller.chip(), *caller.subject, request); });
      });
}

Comparing::~Comparing() = default;

void Comparing::on_reload(const Revision& replaced, const Revision& next) {
  if (replaced.sha256.get() == next.sha256.get()) return;  // Only its styles have changed.
  store.keep_previous(replaced, *next.chip);
  const std::optional<Side> previous = store.previous().side;
  if (!previous) return;
  try {
    state_->finder.rights.share_with_open_links(previous->id);
  } catch (const CallError&) {
    return;  // It has been logged, and only guests lose by it.
  }
  state_->on_shared();
}

std::shared_ptr<const Chip> Comparing::open_side(const Caller& caller, const std::string& id) {
  const Side side = state_->finder.find(caller.seat->grant, id);
  if (side.kind == Side::Kind::kSelf) return nullptr;
  return store.open(side, caller.seat->grant.scope, [&](std::string_view /*stage*/, double /*fraction*/) {
    if (caller.stop.stop_requested()) throw query::Stopped();
  });
}

void Comparing::tidy() {
  state_->desk.tidy();
  store.sweep();
}

void announce_sides(const Seat& seat) {
  seat.tell(wire::OtherSidesChanged());
}

}  // namespace diecast
