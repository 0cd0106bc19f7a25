#include "server/markers/marker_routes.h"

#include <fmt/chrono.h>

#include "layout/io/scanner.h"
#include "layout/markers/lyrdb_writer.h"
#include "layout/markers/marker_text.h"
#include "layout/text.h"
#include "server/access/access.h"
#include "server/access/audit.h"
#include "server/markers/marker_answers.h"
#include "server/markers/marker_feeds.h"
#include "server/markers/marker_wire.h"
#include "server/room/exports.h"
#include "server/room/room.h"

namespace diecast {
namespace {

constexpr size_t kMaxReasonBytes = 4000;

bool may_add(const Grant& grant) {
  return grant.role >= Role::kReviewer && grant.scope.whole();
}

bool may_remove(const Grant& grant, const MarkerFile& file) {
  return may_add(grant) && !file.stored_by.empty() && (grant.role == Role::kOwner || file.stored_by == grant.person);
}

std::shared_ptr<const ShownMarkers> find_set(const MarkerShelf& shelf, uint64_t id, bool needs_markers = true) {
  const auto found = std::ranges::find(shelf, id, [](const auto& shown) { return shown->file->id; });
  if (found == shelf.end() || (needs_markers && !(*found)->file->catalog)) {
    throw CallError(CallError::kInvalid, "Those markers are no longer here.");
  }
  return *found;
}

/// The caller's top cell, given that the shelf is placed in the revision which the caller sees.
std::string top_cell_of(const Caller& caller, const MarkerShelf& shelf) {
  check_placed_in(*caller.revision, shelf);
  const std::vector<Cell>& cells = caller.chip().layout.cells;
  return caller.subject->top_cell < cells.size() ? cells[caller.subject->top_cell].name : "";
}

wire::MarkerSets list_sets(const MarkerShelf& shelf, const Grant& grant) {
  wire::MarkerSets sets;
  for (const auto& shown : shelf) *sets.add_sets() = describe_set(*shown, grant);
  sets.set_may_add(may_add(grant));
  sets.set_may_decide(grant.role >= Role::kReviewer);
  if (!grant.scope.layers.empty()) sets.set_withheld("A link that is limited to some layers shows no markers.");
  return sets;
}

MarkerDecision decision_of(const Seat& seat, const wire::DecideMarkersRequest& request) {
  if (request.decision() < wire::DecideMarkersRequest::VISIT ||
      request.decision() > wire::DecideMarkersRequest::UNWAIVE) {
    throw CallError(CallError::kInvalid, "The server knows no such decision.");
  }
  const wire::Person person = seat.nameplate.person();
  MarkerDecision decision{static_cast<MarkerDecision::Kind>(request.decision()), person.id(), person.name(),
                          person.colour()};
  decision.unix_ms = marker_clock_ms();
  if (decision.kind != MarkerDecision::kWaive) return decision;
  if (request.reason().size() > kMaxReasonBytes) {
    throw CallError(CallError::kInvalid, fmt::format("A reason can have at most {} bytes.", kMaxReasonBytes));
  }
  decision.reason = displayable_lines(TextScanner(request.reason()).rest(), kMaxReasonBytes);
  if (decision.reason.empty()) throw CallError(CallError::kInvalid, "A waiver needs a reason.");
  return decision;
}

/// The markers that a decision would change.
std::vector<MarkerKey> keys_to_decide(const ShownMarkers& shown, const MarkerDecision& decision,
                                      const wire::DecideMarkersRequest& request) {
  const MarkerCatalog& catalog = shown.catalog();
  const MarkerBits& state = decision.about_waiver() ? shown.waived : shown.visited;
  if (const std::optional<MarkerIndex> marker = catalog.find(request.target().key())) {
    // Waiving one marker again gives it another reason.
    if (decision.kind != MarkerDecision::kWaive && state.has(*marker) == decision.affirms()) return {};
    return {request.target().key()};
  }
  const bool is_branch = request.target().key() == 0 || catalog.find_branch(request.target().key()) != nullptr;
  if (!is_branch || request.seen().edition() != catalog.edition()) {
    throw CallError(CallError::kConflict, "The markers have been read again since you looked. Nothing was changed.");
  }
  MarkerBits chosen = markers_passing(shown, request.filter());
  chosen.keep(state, !decision.affirms());
  std::vector<MarkerKey> keys;
  for (auto [marker, end] = run_of(shown, request.target().key()); marker < end; ++marker) {
    if (chosen.has(marker)) keys.push_back(catalog.key_of(marker));
  }
  return keys;
}

/// Throws if a waiver has changed unseen. A request that is sent twice does nothing the second time.
void check_unchanged(std::vector<MarkerKey>& keys, const MarkerLedger& ledger, const MarkerDecision& decision,
                     int64_t seen_serial) {
  std::erase_if(keys, [&](MarkerKey key) {
    const std::optional<MarkerDecision> last = ledger.standing(key, true);
    if (!last || last->serial <= seen_serial) return false;
    if (last->person == decision.person && last->kind == decision.kind && last->reason == decision.reason) return true;
    throw CallError(CallError::kConflict,
                    last->affirms() ? fmt::format("{} has just waived this: {}", last->name, in_quotes(last->reason))
                                    : fmt::format("{} has just withdrawn a waiver here.", last->name));
  });
}

wire::MarkersDecided decide(MarkerDesk& desk, const Caller& caller, const wire::DecideMarkersRequest& request) {
  const MarkerDecision decision = decision_of(*caller.seat, request);
  wire::MarkersDecided decided;
  decided.set_count(desk.decide(caller.seat, decision, [&](const MarkerShelf& shelf) {
    const auto shown = find_set(shelf, request.target().set());
    std::vector<MarkerKey> keys = keys_to_decide(*shown, decision, request);
    if (decision.about_waiver() && shown->serial > request.seen().serial()) {
      check_unchanged(keys, desk.ledger(), decision, request.seen().serial());
    }
    return keys;
  }));
  return decided;
}

std::string export_lyrdb(const ShownMarkers& shown, const MarkerLedger& ledger, const Scope& scope) {
  const MarkerSet& set = shown.catalog().set();
  const auto verdict_of = [&](MarkerIndex marker) {
    MarkerVerdict verdict{shown.visited.has(marker), shown.waived.has(marker)};
    const std::optional<MarkerDecision> last = ledger.standing(shown.catalog().key_of(marker), true);
    if (last && last->affirms()) {
      verdict.comment = fmt::format("{}, {:%F}: {}", last->name, fmt::gmtime(last->unix_ms / 1000), last->reason);
    } else if (verdict.waived || !set.markers[marker].waived) {
      verdict.comment = set.text(set.markers[marker].comment);
    }
    return verdict;
  };
  if (scope.cell.empty() || shown.file->comparison_map) return write_lyrdb(set, verdict_of);
  MarkerSet block = set;
  block.top_cell = scope.cell;
  return write_lyrdb(block, verdict_of);
}

void add_reading_routes(Room& room, const std::shared_ptr<MarkerDesk>& desk) {
  Routes& routes = room.routes;
  routes.add<wire::MarkerSetsRequest>(Role::kViewer, Lane::kQuery,
                                      [desk](const Caller& caller, const auto& /*request*/) {
                                        return list_sets(desk->shelf_for(caller.seat), caller.seat->grant);
                                      });
  routes.add<wire::MarkerRowsRequest>(Role::kViewer, Lane::kQuery, [desk](const Caller& caller, const auto& request) {
    return marker_rows(desk->shelf_for(caller.seat), request);
  });
  routes.add<wire::MarkerViewRequest>(Role::kViewer, Lane::kQuery, [desk](const Caller& caller, const auto& request) {
    const MarkerShelf shelf = desk->shelf_for(caller.seat);
    return marker_view(shelf, top_cell_of(caller, shelf), request);
  });
  routes.add<wire::FindMarkerRequest>(Role::kViewer, Lane::kQuery, [desk](const Caller& caller, const auto& request) {
    const MarkerShelf shelf = desk->shelf_for(caller.seat);
    return find_marker(shelf, desk->ledger(), top_cell_of(caller, shelf), request);
  });
  routes.add<wire::ExportMarkersRequest>(
      Role::kViewer, Lane::kLong, [&room, desk](const Caller& caller, const auto& request) {
        const auto shown = find_set(desk->shelf_for(caller.seat), request.set());
        wire::FileHandle handle;
        handle.set_file(export_file(room, caller, "markers " + in_quotes(shown->file->name),
                                    export_lyrdb(*shown, desk->ledger(), caller.seat->grant.scope)));
        return handle;
      });
}

}  // namespace

void check_placed_in(const Revision& revision, const MarkerShelf& shelf) {
  if (std::ranges::any_of(shelf, [&](const auto& shown) { return shown->revision != revision.number; })) {
    throw CallError(CallError::kStale, "The layout has been reloaded.");
  }
}

wire::MarkerSetInfo describe_set(const ShownMarkers& shown, const Grant& grant) {
  constexpr size_t kMaxDescriptionBytes = 1000;
  wire::MarkerSetInfo info;
  info.set_id(shown.file->id);
  info.set_name(shown.file->name);
  info.set_loading(shown.file->loading());
  info.set_problem(shown.file->problem.empty() && shown.map ? shown.map->problem : shown.file->problem);
  info.set_removable(may_remove(grant, *shown.file));
  if (!shown.file->catalog) return info;
  const MarkerSet& set = shown.catalog().set();
  info.set_description(displayable_lines(set.description, kMaxDescriptionBytes));
  for (const std::string& warning : shown.map->warnings) info.add_warnings(warning);
  for (const std::string& warning : set.warnings) info.add_warnings(warning);
  info.set_count(set.markers.size());
  info.set_visited(MarkerRanks(shown.visited).total());
  info.set_waived(MarkerRanks(shown.waived).total());
  *info.mutable_stamp() = stamp_of(shown);
  return info;
}

void check_may_add_markers(const Grant& grant) {
  if (may_add(grant)) return;
  throw CallError(CallError::kForbidden, grant.role < Role::kReviewer
                                             ? "Adding markers takes a reviewer."
                                             : "Adding markers takes a link to the whole layout.");
}

std::shared_ptr<MarkerDesk> add_marker_routes(Room& room, Residents& residents) {
  Database& database = room.access.database();
  auto desk = std::make_shared<MarkerDesk>(database, room.layout_id, residents);
  const auto feeds = std::make_shared<MarkerFeeds>(desk, room);
  room.on_revision.emplace_back([desk, feeds](const std::shared_ptr<const Revision>& revision) {
    desk->set_revision(revision);
    feeds->start();
  });

  add_reading_routes(room, desk);
  room.routes.add<wire::DecideMarkersRequest>(
      Role::kReviewer, Lane::kStore,
      [desk](const Caller& caller, const auto& request) { return decide(*desk, caller, request); });
  room.routes.add<wire::AddMarkersRequest>(
      Role::kReviewer, Lane::kLong, [&room, feeds](const Caller& caller, const auto& request) {
        Seat& seat = *caller.seat;
        check_may_add_markers(seat.grant);
        const std::string bytes = seat.files.take(request.file());
        const std::string waivers = request.waiver_file() == 0 ? "" : seat.files.take(request.waiver_file());
        const auto record = [&] {
          audit(room.access.database(), seat.grant, Deed::kUploaded, room.layout_id,
                "markers " + in_quotes(request.name()));
        };
        wire::MarkerId id;
        id.set_set(feeds->add(request.name(), seat.grant.person, bytes, waivers, record));
        return id;
      });
  room.routes.add<wire::RemoveMarkersRequest>(
      Role::kReviewer, Lane::kLong, [desk, feeds](const Caller& caller, const auto& request) {
        const auto shown = find_set(desk->shelf_for(caller.seat), request.set(), false);
        if (!may_remove(caller.seat->grant, *shown->file)) {
          throw CallError(CallError::kForbidden,
                          "Only a stored file can be removed, by the owner or whoever added it.");
        }
        feeds->remove(request.set());
        return marker_id(*shown, 0);
      });
  return desk;
}

}  // namespace diecast
