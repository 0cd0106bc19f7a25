#include "server/review/review_routes.h"

#include <fmt/core.h>

#include <algorithm>

#include "layout/text.h"
#include "server/access/access.h"
#include "server/compare/comparing.h"
#include "server/review/carry_over.h"
#include "server/review/limits.h"
#include "server/review/reports.h"
#include "server/review/review_desk.h"
#include "server/room/exports.h"
#include "server/storage/saving.h"

namespace diecast {
namespace {

wire::ReportFile report(Room& room, ReviewDesk& desk, MarkerDesk& markers, const Caller& caller,
                        const wire::ReportRequest& request) {
  if (!wire::ReportRequest::Format_IsValid(request.format())) {
    throw CallError(CallError::kInvalid, "The server knows no such format.");
  }
  Record record = desk.record_for(caller);
  const std::set<uint32_t> numbers(request.numbers().begin(), request.numbers().end());
  if (!numbers.empty()) record.keep_comments([&](const wire::Note& note) { return numbers.contains(note.number()); });
  if (request.format() == wire::ReportRequest::HTML && record.comments.size() > review_limits::kPicturedFindings) {
    throw CallError(
        CallError::kInvalid,
        fmt::format("A report from the page pictures at most {} comments. Filter them, or run diecast report.",
                    review_limits::kPicturedFindings));
  }
  if (reports_markers(request.format())) record.markers = summarize_markers(markers, caller.seat);
  const Picturing picturing{caller.chip(), [&](const std::string& id) { return desk.comparing->open_side(caller, id); },
                            desk.comparing->store.spare_bytes() / 2, caller.stop, caller.progress};
  wire::ReportFile answer;
  answer.set_file(export_file(room, caller, "report as " + wire::ReportRequest::Format_Name(request.format()),
                              report_as(request.format(), record, picturing)));
  return answer;
}

/// A credential opens nothing that only another server serves, so the caller must own the other layout too.
std::vector<StoredLayout> other_layouts_of(const Caller& caller, Room& room) {
  const std::vector<std::string> owned = room.access.owned_layouts(caller.seat->grant);
  std::vector<StoredLayout> layouts = stored_layouts(room.access.database());
  std::erase_if(layouts, [&](const StoredLayout& layout) {
    return layout.id == room.layout_id || std::ranges::count(owned, layout.id) == 0;
  });
  return layouts;
}

wire::EarlierLayouts list_earlier(Room& room, const Caller& caller) {
  wire::EarlierLayouts answer;
  for (const StoredLayout& stored : other_layouts_of(caller, room)) {
    wire::EarlierLayouts::Layout& layout = *answer.add_layouts();
    layout.set_id(stored.id);
    layout.set_name(stored.path.empty() ? "The demo chip" : displayable(stored.path));
    layout.set_notes(static_cast<uint32_t>(stored.notes));
    layout.set_changed_unix_s(static_cast<double>(stored.changed_unix_s));
  }
  return answer;
}

wire::CarriedOver declare_next(Room& room, ReviewDesk& desk, const Caller& caller, const std::string& earlier_id) {
  if (std::ranges::count(other_layouts_of(caller, room), earlier_id, &StoredLayout::id) == 0) {
    throw CallError(CallError::kForbidden, "This browser owns no such other layout.");
  }
  wire::CarriedOver carried;
  save(room.access.database(), [&](soci::session& sql) { carried = carry_over(sql, earlier_id, room.layout_id); });
  desk.refresh();
  return carried;
}

}  // namespace

std::shared_ptr<ReviewDesk> add_review_routes(Room& room, const std::shared_ptr<MarkerDesk>& markers) {
  auto desk = std::make_shared<ReviewDesk>(room);
  room.on_leave.emplace_back([desk](const Seat& seat) { desk->forget(seat); });
  room.on_revision.emplace_back([desk](const auto& revision) { desk->on_revision(*revision); });

  Routes& routes = room.routes;
  routes.add<wire::WatchNotesRequest>(Role::kViewer, Lane::kStore, [desk](const Caller& caller, const auto&) {
    desk->watch(caller);
    return wire::ReviewDone();
  });
  routes.add<wire::NoteViewRequest>(Role::kViewer, Lane::kStore, [desk](const Caller& caller, const auto& request) {
    return desk->view_of(caller, request.note());
  });
  routes.add<wire::NoteChange>(Role::kReviewer, Lane::kStore, [desk](const Caller& caller, const auto& change) {
    desk->change(caller, change);
    return wire::ReviewDone();
  });
  routes.add<wire::ReportRequest>(Role::kViewer, Lane::kLong,
                                  [&room, desk, markers](const Caller& caller, const auto& request) {
                                    return report(room, *desk, *markers, caller, request);
                                  });
  routes.add<wire::EarlierLayoutsRequest>(
      Role::kOwner, Lane::kStore, [&room](const Caller& caller, const auto&) { return list_earlier(room, caller); });
  routes.add<wire::CarryOverRequest>(Role::kOwner, Lane::kStore,
                                     [desk, &room](const Caller& caller, const auto& request) {
                                       return declare_next(room, *desk, caller, request.earlier_layout());
                                     });
  return desk;
}

}  // namespace diecast
