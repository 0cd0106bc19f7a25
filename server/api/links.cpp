#include <fmt/ranges.h>

#include <boost/url/encode.hpp>
#include <boost/url/grammar/lut_chars.hpp>
#include <nlohmann/json.hpp>

#include "layout/text.h"
#include "protocol/sharing.pb.h"
#include "server/access/access.h"
#include "server/access/audited_links.h"
#include "server/access/link_words.h"
#include "server/api/answers.h"
#include "server/api/place.h"
#include "server/api/stored_review.h"
#include "server/base/arguments.h"
#include "server/review/json_forms.h"
#include "server/site/site.h"

namespace diecast::api {
namespace {

using Json = nlohmann::ordered_json;

/// Mail and chat programs take a full stop at a link's end for the sentence's, so that is escaped too.
std::string escaped(const std::string& name) {
  constexpr boost::urls::grammar::lut_chars kPlain("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-");
  return boost::urls::encode(name, kPlain);
}

/// The keys of docs/viewer.md, as far as `given_view` sets them.
void add_view_keys(const wire::View& view, std::vector<std::string>& keys) {
  if (view.ByteSizeLong() == 0) return;
  keys.emplace_back("v=1");
  if (!view.top_cell().empty()) keys.push_back("top=" + escaped(view.top_cell()));
  if (const wire::BoxUm& box = view.box(); view.has_box()) {
    keys.push_back(fmt::format("box={},{},{},{}", tidy(box.x0()), tidy(box.y0()), tidy(box.x1()), tidy(box.y1())));
  }
  if (view.has_max_depth()) keys.push_back(fmt::format("depth={}", view.max_depth()));
  std::vector<std::string> globs;
  for (const std::string& glob : view.hidden_globs()) globs.push_back(escaped(glob));
  if (!globs.empty()) keys.push_back(fmt::format("glob={}", fmt::join(globs, ",")));
  Scope visible;
  for (const wire::LayerId& id : view.visible().layers()) visible.layers.emplace_back(id.layer(), id.datatype());
  if (view.has_visible()) keys.push_back("layers=" + spell_layers(visible));
}

/// What a link opens on.
std::vector<std::string> place_keys(ScriptRequest& request) {
  wire::View view = given_view(request);
  const bool has_view = view.ByteSizeLong() > 0;
  std::vector<std::string> keys;
  if (request.fields.has("comment")) {
    if (has_view || request.fields.has("marker"))
      throw HttpError(400, "A link to a comment opens that one's own view.");
    const Record record = read_review(request, false);
    keys.push_back("comment=" + find_comment(record, request.fields.text("comment")).id());
  }
  if (request.fields.has("marker")) {
    const wire::FoundMarker marker = named_marker(request, view);
    keys.push_back("marker=" + spell_marker_id(marker.shape().id()));
    // The page flies to a marker only if the link has no view.
    if (has_view && !view.has_box() && marker.shape().has_box()) *view.mutable_box() = with_context(place_of(marker));
  }
  add_view_keys(view, keys);
  return keys;
}

std::string link_with(const ScriptRequest& request, const std::vector<std::string>& keys) {
  return request.link(fmt::format("{}", fmt::join(keys, "&")));
}

/// Listing and revoking need no room, so that a link to a layout that no longer loads can still be revoked.
void check_owner(const ScriptRequest& request) {
  if (request.grant.role != Role::kOwner) throw HttpError(403, "Only the layout's owner can do that.");
}

Json link_json(const Link& link, const std::optional<std::string>& shown_sha256) {
  Json layers = Json::array();
  for (const auto& [layer, datatype] : link.scope.layers) layers.push_back({{"layer", layer}, {"datatype", datatype}});
  const auto state = static_cast<wire::SharedLink::State>(link.state(shown_sha256));
  return {{"id", link.id},
          {"state", lower_case(wire::SharedLink::State_Name(state)).substr(std::string_view("state_").size())},
          {"role", role_name(link.role)},
          {"label", link.label},
          {"expires", iso_time(static_cast<double>(link.expires_unix_s))},
          {"sha256", link.sha256.empty() ? Json() : Json(link.sha256)},
          {"only_cell", link.scope.cell.empty() ? Json() : Json(link.scope.cell)},
          {"only_layers", layers.empty() ? Json() : layers},
          {"shows_markers", layers.empty()}};
}

Json stored_link_json(const ScriptRequest& request, const std::string& id) {
  const std::vector<Link> links = request.site.access.links().of_layout(request.layout_id);
  const auto link = std::ranges::find(links, id, &Link::id);
  if (link == links.end()) throw HttpError(404, fmt::format("This layout has no link {}.", in_quotes(id)));
  return link_json(*link, hash_on_show(request.site, request.layout_id));
}

}  // namespace

HttpResponse make_plain_link(ScriptRequest& request) {
  return json_response({{"url", link_with(request, place_keys(request))}});
}

HttpResponse list_shared_links(ScriptRequest& request) {
  check_owner(request);
  const std::optional<std::string> sha256 = hash_on_show(request.site, request.layout_id);
  Json links = Json::array();
  for (const Link& link : request.site.access.links().of_layout(request.layout_id)) {
    links.push_back(link_json(link, sha256));
  }
  return json_response({{"links", links}});
}

HttpResponse make_shared_link(ScriptRequest& request) {
  const Fields& fields = request.fields;
  wire::MakeLinkRequest wanted;
  if (const auto role = parse_role(fields.required("role"))) wanted.set_role(static_cast<wire::Role>(*role));
  wanted.set_label(fields.text("label"));
  wanted.set_every_revision(fields.flag("every_revision").value_or(false));
  if (fields.has("days")) wanted.set_life_s(static_cast<uint32_t>(parse_life_s(fields.text("days"), Links::kMaxLifeS)));
  // On the command line these two are the limits, and one who expects that here would give away the whole chip.
  for (const std::string shown : {"cell", "layers"}) {
    if (!fields.has(shown) || fields.has("only_" + shown) || fields.flag("open_all").value_or(false)) continue;
    throw HttpError(400, fmt::format("The field {0} only says what the link shows first. To open no more than that, "
                                     "give only_{0}; otherwise add open_all=true.",
                                     shown));
  }
  wanted.mutable_scope()->set_cell(fields.text("only_cell"));
  if (fields.has("only_layers")) {
    *wanted.mutable_scope()->mutable_layers() = layers_named(request, "only_layers").layers();
  }
  std::vector<std::string> keys = place_keys(request);
  wanted.set_revision(request.visit().caller().revision->number);
  const auto made = request.visit().call<wire::MadeLink>(wanted);

  keys.insert(keys.begin(), "code=" + made.code());
  Json answer = {{"url", link_with(request, keys)}};
  answer.update(stored_link_json(request, made.link().terms().link_id()));
  return json_response(answer, 201);
}

HttpResponse revoke_shared_link(ScriptRequest& request) {
  const std::string id = lower_case(request.fields.required("id"));
  check_owner(request);
  revoke_link(request.site.access, request.grant, request.layout_id, id);
  return json_response(stored_link_json(request, id));
}

}  // namespace diecast::api
