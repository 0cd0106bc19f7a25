#include "server/api/layouts.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "layout/text.h"
#include "protocol/library.pb.h"
#include "server/api/answers.h"
#include "server/library/listing.h"
#include "server/review/finding_picture.h"
#include "server/review/json_forms.h"
#include "server/site/site.h"

namespace diecast::api {
namespace {

using Entry = wire::LayoutList::Entry;
using Json = nlohmann::ordered_json;

/// A guest is not told where the server keeps a file.
std::string path_of(const LayoutQuery& query, const Entry& entry) {
  const std::optional<std::string> path = query.site.catalogue.listed_path(entry.id());
  return path && query.holdings.role(entry.id(), *path) ? *path : "";
}

Json entry_json(const LayoutQuery& query, const Entry& entry) {
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  Json json = {{"id", entry.id()},
               {"name", entry.name()},
               {"path", or_null(displayable(path_of(query, entry)))},
               {"url", page_of(query.site, entry.id())}};
  if (entry.role() != wire::ROLE_UNSPECIFIED) json["role"] = role_name(static_cast<Role>(entry.role()));
  if (entry.changed() == 0) return json;
  json["folder"] = entry.folder();
  json["bytes"] = static_cast<uint64_t>(entry.bytes());
  json["changed"] = iso_time(entry.changed());
  json["open_comments"] = entry.open_comments();
  json["viewers"] = entry.visitor_count();
  json["loaded"] = entry.loaded();
  json["problem"] = or_null(entry.problem());
  return json;
}

wire::LayoutList fresh_list(const LayoutQuery& query) {
  // Guests hold only what is listed already, and so have no need to set the disk going.
  if (!query.holdings.standing.roles.empty()) query.site.catalogue.refresh();
  return query.listing.list(query.applicant);
}

std::vector<Entry> entries_at(const LayoutQuery& query, const std::filesystem::path& path) {
  if (path.is_absolute()) {
    const std::optional<Listed> layout = query.site.catalogue.at(path);
    if (!layout || !query.holdings.role(layout->id, layout->path)) return {};
    const wire::LayoutList list = query.listing.list(query.applicant, layout->id);
    return {list.layouts().begin(), list.layouts().end()};
  }
  const std::string ending = "/" + displayable(path.lexically_normal().native());
  const wire::LayoutList list = fresh_list(query);
  std::vector<Entry> entries;
  for (const Entry& entry : list.layouts()) {
    const std::string shown = fmt::format("/{}/{}", entry.folder(), entry.name());
    if (shown.ends_with(ending) || displayable(path_of(query, entry)).ends_with(ending)) entries.push_back(entry);
  }
  return entries;
}

}  // namespace

HttpResponse list_layouts(const LayoutQuery& query) {
  const wire::LayoutList list = fresh_list(query);
  Json json = {{"layouts", Json::array()}, {"notices", std::vector(list.notices().begin(), list.notices().end())}};
  for (const Entry& entry : list.layouts()) json["layouts"].push_back(entry_json(query, entry));
  return json_response(json);
}

HttpResponse find_layout(const LayoutQuery& query) {
  const std::string path = query.fields.required("path");
  if (path.find('\0') != std::string::npos) throw HttpError(400, "path holds a NUL.");
  const std::vector<Entry> entries = entries_at(query, path);
  if (entries.empty()) throw HttpError(404, fmt::format("No layout that you may open is at {}.", in_quotes(path)));
  if (entries.size() > 1) {
    throw HttpError(409, fmt::format("{} layouts' paths end in {}, such as those in {} and {}. Give more of the path.",
                                     entries.size(), in_quotes(path), in_quotes(entries[0].folder()),
                                     in_quotes(entries[1].folder())));
  }
  return json_response(entry_json(query, entries.front()));
}

HttpResponse describe_layout(ScriptRequest& request) {
  const ScriptVisit& visit = request.visit();
  const Chip& chip = visit.chip();
  const Layout& layout = chip.layout;
  Json json = {{"id", request.layout_id},
               {"name", displayable(chip.name)},
               {"url", request.link("")},
               {"role", role_name(request.grant.role)},
               {"sha256", visit.caller().revision->sha256.get()},
               {"dbu_um", layout.dbu_um},
               {"top", chip.top ? Json(displayable(layout.cells[*chip.top].name)) : Json()},
               {"bbox_um", nullptr},
               {"cells", layout.cells.size()},
               {"layers", Json::array()}};
  if (chip.top && !layout.cells[*chip.top].bounds.empty()) {
    json["bbox_um"] = box_json(whole_box_um(layout, *chip.top));
  }
  for (const SheetRow& row : chip.sheet.rows) {
    if (!row.paint) continue;
    const Layer& layer = layout.layers[row.paint->layer];
    json["layers"].push_back({{"layer", layer.layer},
                              {"datatype", layer.datatype},
                              {"name", displayable(row.name)},
                              {"visible", row.visible}});
  }
  return json_response(json);
}

}  // namespace diecast::api
