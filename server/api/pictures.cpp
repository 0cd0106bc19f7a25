#include <fmt/core.h>

#include <mutex>

#include "server/access/access.h"
#include "server/access/audit.h"
#include "server/api/answers.h"
#include "server/api/place.h"
#include "server/chip/background.h"
#include "server/chip/view_arguments.h"
#include "server/compare/comparing.h"
#include "server/review/finding_picture.h"
#include "server/review/highlighter.h"
#include "server/review/review_desk.h"
#include "server/site/site.h"
#include "server/styles/snapshot.h"
#include "server/styles/subject.h"

namespace diecast::api {
namespace {

constexpr uint32_t kMaxSidePx = 4096;

Outline outline_of(const wire::BoxUm& box) {
  return {{box.x0(), box.y0(), box.x1(), box.y0(), box.x1(), box.y1(), box.x0(), box.y1()}};
}

wire::View show_comment(ScriptRequest& request, std::vector<Outline>& outlines) {
  ScriptVisit& visit = request.visit();
  const Record record = visit.review().record_for(visit.caller());
  const wire::Note& comment = find_comment(record, request.fields.text("comment"));
  const auto& xy_um = comment.figure().xy_um();
  outlines.push_back(xy_um.size() > 4 ? Outline{{xy_um.begin(), xy_um.end()}}
                                      : outline_of(wire_box(bounds_um(comment.figure()))));
  return view_to_draw(visit.chip().layout, comment);
}

wire::View show_marker(ScriptRequest& request, const wire::View& given, std::vector<Outline>& outlines) {
  const wire::FoundMarker marker = named_marker(request, given);
  for (const wire::MarkerOutline& outline : marker.shape().outlines()) {
    if (outline.kind() == wire::MarkerOutline::GAP) continue;
    outlines.push_back({{outline.xy_um().begin(), outline.xy_um().end()}, outline.kind() != wire::MarkerOutline::LINE});
  }
  if (outlines.empty()) outlines.push_back(outline_of(place_of(marker)));
  wire::View view;
  *view.mutable_box() = with_context(place_of(marker));
  return view;
}

/// With the differences and nets that a comment's view has.
Snapshot draw_comment(const ScriptVisit& visit, const wire::View& view, const SnapshotOptions& options) {
  Comparing& comparing = *visit.review().comparing;
  const Picturing picturing{visit.chip(),
                            [&](const std::string& id) { return comparing.open_side(visit.caller(), id); },
                            comparing.store.spare_bytes() / 2};
  Subject subject = subject_of(view, visit.chip());
  subject.theme = options.theme;
  Highlighter(picturing).light(view, subject);
  return take_snapshot(visit.chip(), view, std::move(subject), options);
}

}  // namespace

HttpResponse draw_picture(ScriptRequest& request) {
  const Fields& fields = request.fields;
  const PictureSize size = fields.has("size") ? parse_size(fields.text("size"), kMaxSidePx) : PictureSize{1920, 1080};
  SnapshotOptions options{size.width_px, size.height_px};
  options.theme = fields.has("theme") ? parse_theme(fields.text("theme")) : Theme::kDark;
  if (fields.has("comment") && (fields.has("marker") || fields.has("cell"))) {
    throw HttpError(400, "comment goes with neither marker nor cell.");
  }
  const wire::View given = given_view(request);
  wire::View view;
  if (fields.has("comment")) view = show_comment(request, options.outlines);
  if (fields.has("marker")) view = show_marker(request, given, options.outlines);
  // Merging would add to these, and keep a side of the box that is given as 0.
  if (given.has_box()) view.clear_box();
  if (given.has_visible()) view.clear_visible();
  view.MergeFrom(given);

  const ScriptVisit& visit = request.visit();
  static std::mutex one_at_a_time;  // Each takes all the threads that viewers leave free, and up to 200 MB.
  std::unique_lock lock(one_at_a_time);
  Snapshot snapshot = in_background([&] {
    return fields.has("comment") ? draw_comment(visit, view, options) : take_snapshot(visit.chip(), view, options);
  });
  lock.unlock();
  audit(request.site.access.database(), request.grant, Deed::kExported, request.layout_id,
        fmt::format("picture {}x{}", size.width_px, size.height_px));
  return {200, {{"content-type", "image/png"}}, std::move(snapshot.bytes)};
}

}  // namespace diecast::api
