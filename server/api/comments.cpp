#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "layout/text.h"
#include "server/access/access.h"
#include "server/access/audit.h"
#include "server/access/token.h"
#include "server/api/answers.h"
#include "server/api/place.h"
#include "server/api/stored_review.h"
#include "server/base/arguments.h"
#include "server/review/json_forms.h"
#include "server/review/review_desk.h"
#include "server/review/thread.h"
#include "server/site/site.h"

namespace diecast::api {
namespace {

using Json = nlohmann::ordered_json;

Record record_of(ScriptRequest& request) {
  return request.visit().review().record_for(request.visit().caller());
}

Json comment_json(const ScriptRequest& request, const Record& record, const wire::Note& comment) {
  Json json = note_json(record, comment);
  json["url"] = request.link("comment=" + comment.id());
  return json;
}

/// The same for a request that is sent again, so that the review takes it only once. A key stands in for the content.
std::string id_for(const ScriptRequest& request, const wire::NoteChange& change) {
  constexpr size_t kIdLength = 32;
  const std::string key = request.fields.text("key");
  const std::string content = key.empty() ? "content " + change.SerializeAsString() : "key " + key;
  return hash_of_token(fmt::format("{} {} {}", request.grant.person, change.note(), content)).substr(0, kIdLength);
}

/// Makes the change, and answers with its comment.
HttpResponse apply(ScriptRequest& request, const wire::NoteChange& change, unsigned status) {
  request.visit().call<wire::ReviewDone>(change);
  const Record record = record_of(request);
  const auto comment =
      std::ranges::find(record.comments, change.has_create() ? change.id() : change.note(), &wire::Note::id);
  if (comment == record.comments.end()) {
    throw HttpError(409, "That comment has been deleted. To add it again, give another key.");
  }
  return json_response(comment_json(request, record, *comment), status);
}

void add_point(wire::NoteFigure& figure, double x_um, double y_um) {
  figure.add_xy_um(x_um);
  figure.add_xy_um(y_um);
}

/// A point is pinned within `box`, which is then only the view.
void pin(ScriptRequest& request, wire::NewNote& note) {
  constexpr double kAroundPointUm = 5;
  const Fields& fields = request.fields;
  if (fields.has("marker") ? fields.has("at") || fields.has("box") : !fields.has("at") && !fields.has("box")) {
    throw HttpError(400, "A comment needs a place: either at or box, or else marker.");
  }
  wire::View& view = *note.mutable_view() = given_view(request);
  wire::NoteFigure& figure = *note.mutable_figure();
  if (fields.has("at")) {
    const auto [x, y] = parse_point_um("at", fields.text("at"));
    add_point(figure, x, y);
    const Window around{x - kAroundPointUm, y - kAroundPointUm, x + kAroundPointUm, y + kAroundPointUm};
    if (!view.has_box()) *view.mutable_box() = wire_box(around);
  } else {
    const wire::BoxUm box = fields.has("marker") ? place_of(named_marker(request, view)) : view.box();
    figure.set_kind(wire::NoteFigure::BOX);
    add_point(figure, box.x0(), box.y0());
    add_point(figure, box.x1(), box.y1());
    *view.mutable_box() = with_context(box);
  }
  view.set_top_cell(displayable(top_cell_of(view, request.visit().chip())));
}

HttpResponse set_resolved(ScriptRequest& request, bool resolved) {
  const std::string name = request.fields.required("comment");
  const Record record = record_of(request);
  const wire::Note& comment = find_comment(record, name);
  wire::NoteChange change;
  change.set_id(random_token());
  change.set_note(comment.id());
  change.set_base(last_resolution(comment).id());
  change.set_resolve(resolved);
  return apply(request, change, 200);
}

}  // namespace

HttpResponse list_comments(ScriptRequest& request) {
  const std::string status = lower_case(request.fields.text("status"));
  if (!status.empty() && status != "open" && status != "resolved") {
    throw HttpError(400, fmt::format("status takes open or resolved, not {}.", in_quotes(status)));
  }
  const Record record = read_review(request, request.fields.flag("areas").value_or(true));
  audit(request.site.access.database(), request.grant, Deed::kExported, request.layout_id, "comments");
  const wire::Note* only = nullptr;
  if (request.fields.has("comment")) only = &find_comment(record, request.fields.text("comment"));
  Json comments = Json::array();
  for (const wire::Note& comment : record.comments) {
    const bool passes = status.empty() || is_resolved(comment) == (status == "resolved");
    if (passes && (only == nullptr || only == &comment)) comments.push_back(comment_json(request, record, comment));
  }
  return json_response({{"sha256", record.sha256}, {"comments", std::move(comments)}});
}

HttpResponse add_comment(ScriptRequest& request) {
  wire::NoteChange change;
  wire::NewNote& note = *change.mutable_create();
  note.set_kind(wire::Note::COMMENT);
  note.set_text(request.fields.required("text"));
  pin(request, note);
  const Record before = record_of(request);
  change.set_sha256(before.sha256);
  change.set_id(id_for(request, change));
  return apply(request, change, std::ranges::count(before.comments, change.id(), &wire::Note::id) == 0 ? 201 : 200);
}

HttpResponse reply_to_comment(ScriptRequest& request) {
  const std::string name = request.fields.required("comment");
  wire::NoteChange change;
  change.set_reply(request.fields.required("text"));
  const Record before = record_of(request);
  const wire::Note& comment = find_comment(before, name);
  change.set_note(comment.id());
  change.set_sha256(before.sha256);
  change.set_id(id_for(request, change));
  const bool is_new = std::ranges::count(comment.entries(), change.id(), &wire::NoteEntry::id) == 0;
  return apply(request, change, is_new ? 201 : 200);
}

HttpResponse resolve_comment(ScriptRequest& request) {
  return set_resolved(request, true);
}

HttpResponse reopen_comment(ScriptRequest& request) {
  return set_resolved(request, false);
}

}  // namespace diecast::api
