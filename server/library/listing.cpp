#include "server/library/listing.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "layout/text.h"
#include "protocol/library.pb.h"
#include "server/access/access.h"
#include "server/access/holdings.h"
#include "server/access/token.h"
#include "server/catalogue/file_kinds.h"
#include "server/cluster/occupancy.h"
#include "server/compare/side_rights.h"
#include "server/library/thumbnails.h"
#include "server/library/upload_checks.h"
#include "server/library/upload_folder.h"
#include "server/library/upload_routes.h"
#include "server/lobby/lobby.h"
#include "server/net/gzip.h"
#include "server/sharing/scoped_chip.h"
#include "server/site/site.h"

namespace diecast {
namespace {

using Entry = wire::LayoutList::Entry;

constexpr size_t kMaxVisitorsNamed = 8;
constexpr size_t kMaxTags = 10'000;
constexpr size_t kWorthCompressingBytes = 1400;
constexpr const char* kNoSuchLayout = "This server shows no such layout, or none that you may open.";
constexpr const char* kUnreadable = "The server could not read the layout.";

HttpError refusal_for(const Admission& admission) {
  const bool renewable = admission.link && admission.state != Link::State::kRevoked;
  return {renewable ? 403U : 401U, admission.why_not()};
}

bool is_limited(const Grant& grant) {
  return !grant.scope.whole() || !grant.revision.empty();
}

bool has_standing(const Holdings& holdings, const Catalogue& catalogue) {
  return !holdings.user.empty() || !holdings.standing.within(catalogue.places()).roles.empty();
}

/// The folder of a file in the upload folder, as the upload routes take it. Nothing unless they would let it be
/// deleted.
std::optional<std::string> deletable_in(const std::string& path, const UploadFolder* uploads,
                                        const Standing& standing) {
  if (uploads == nullptr || !lies_in(path, uploads->path.native())) return std::nullopt;
  const std::filesystem::path below = path.substr(uploads->path.native().size() + 1);
  const bool plain = std::ranges::all_of(below, [](const auto& step) { return is_plain_name(step.native()); });
  if (!plain || standing.in(path.substr(0, path.rfind('/'))) != Role::kOwner) return std::nullopt;
  return below.parent_path();
}

std::optional<wire::Uploads> describe_uploads(UploadFolder* uploads, const Standing& standing) {
  if (uploads == nullptr) return std::nullopt;
  wire::Uploads message;
  for (const std::string& folder : upload_folders_of(standing, uploads->path)) message.add_folders(folder);
  if (message.folders().empty()) return std::nullopt;
  const auto contents = uploads->contents();
  message.set_quota_bytes(static_cast<double>(uploads->quota_bytes));
  message.set_free_bytes(static_cast<double>(contents->free_bytes));
  for (const NameEnding& ending : known_endings()) message.add_endings(std::string(ending.text));
  for (const auto& [path, bytes] : contents->companions) {
    const std::optional<std::string> folder = deletable_in(path, uploads, standing);
    if (!folder) continue;
    wire::Uploads::Companion& companion = *message.add_companions();
    companion.set_folder(*folder);
    companion.set_name(path.substr(path.rfind('/') + 1));
    companion.set_bytes(static_cast<double>(bytes));
  }
  return message;
}

void add_visitors(const Occupied& occupied, Entry& entry) {
  entry.set_loaded(true);
  entry.set_visitor_count(occupied.people.size());
  for (const Occupant& person : occupied.people | std::views::take(kMaxVisitorsNamed)) {
    wire::LayoutList::Visitor& visitor = *entry.add_visitors();
    visitor.set_name(person.name);
    visitor.set_colour(person.colour);
  }
}

void add_thumbnail(const Thumbnail* stored, const Listed& layout, Entry& entry) {
  const size_t tag = std::hash<std::string>()(layout.version) + (stored != nullptr ? stored->made_unix_ms : 0);
  entry.set_thumbnail(fmt::format("{:x}", static_cast<uint32_t>(tag)));
  if (stored == nullptr) return;
  entry.set_width_um(static_cast<double>(stored->width_nm) / 1000);
  entry.set_height_um(static_cast<double>(stored->height_nm) / 1000);
  entry.set_problem(stored->problem.empty() || entry.link_id().empty() ? stored->problem : kUnreadable);
}

}  // namespace

/// All that goes into one list.
struct Listing::Sources {
  /// Differs whenever the list may, as long as the three pointers are the same.
  [[nodiscard]] std::string key() const {
    std::string text = fmt::format("{} {} {} {} {} {} {}", std::tie(holdings.person, holdings.user, link_id, only_id),
                                   holdings.owned, notices, shown, uploads ? uploads->SerializeAsString() : "",
                                   holdings.standing.roles.size(), occupied.size());
    const auto end = std::back_inserter(text);
    for (const auto& [path, role] : holdings.standing.roles)
      fmt::format_to(end, "\n{} {}", path, static_cast<int>(role));
    for (const auto& [layout, links] : holdings.links) {
      for (const Link& link : links) {
        fmt::format_to(end, "\n{} {} {}", link.id, link.sha256, static_cast<int>(link.state({})));
      }
    }
    fmt::format_to(end, "\n{}", seen_on_comparisons);
    for (const auto& [layout, room] : occupied) {
      text += layout;
      for (const Occupant& person : room.people) fmt::format_to(end, "\n{} {}", person.name, person.colour);
    }
    return hash_of_token(text);
  }

  [[nodiscard]] Admission admission(const std::string& layout_id, const std::string& path) const {
    const auto sha256 = shown.find(layout_id);
    return holdings.admission(layout_id, path, link_id,
                              sha256 == shown.end() ? std::nullopt : std::optional(sha256->second));
  }

  void count_comments_on_comparisons(const Site& site) {
    for (const auto& [layout_id, count] : *comments) {
      const auto path = count.by_side.empty() ? std::nullopt : site.catalogue.listed_path(layout_id);
      const std::optional<Grant> grant = path ? admission(layout_id, *path).grant : std::nullopt;
      if (!grant) continue;
      std::optional<Sides> sides;  // It takes a query, and a role in the other side mostly settles the matter.
      for (const auto& [side, notes] : count.by_side) {
        const std::optional<std::string> other = site.catalogue.listed_path(side);
        const bool by_role = other && holdings.role(side, *other);
        if (!by_role && !sides)
          sides = sides_of(*grant, holdings, SideRights(site.access.database(), layout_id).shares());
        if (by_role || (sides && sides->has(side))) seen_on_comparisons[layout_id] += notes;
      }
    }
  }

  Holdings holdings;
  std::string link_id;
  std::string only_id;
  std::shared_ptr<const std::vector<Listed>> layouts;
  std::shared_ptr<const OpenComments::ByLayout> comments;
  std::shared_ptr<const ThumbnailStore::ByLayout> thumbnails;
  std::map<std::string, Occupied> occupied;
  std::map<std::string, std::string> shown;  ///< The hash of the revision in this server's room, where links are held.
  std::map<std::string, uint32_t> seen_on_comparisons;  ///< Open comments whose other side they may see, by layout.
  std::optional<wire::Uploads> uploads;
  std::vector<std::string> notices;
};

Listing::Listing(Site& site, std::shared_ptr<const Occupancy> occupancy, std::shared_ptr<Thumbnails> thumbnails,
                 std::shared_ptr<UploadFolder> uploads)
    : site_(site),
      occupancy_(std::move(occupancy)),
      thumbnails_(std::move(thumbnails)),
      uploads_(std::move(uploads)),
      comments_(site.access.database()) {}

wire::LayoutList Listing::lone_layout(const Applicant& applicant) const {
  const std::shared_ptr<Lobby> lobby = site_.rooms.lobbies().at(0);
  const Admission admission = lobby->check(applicant);
  if (!admission.grant) throw refusal_for(admission);
  wire::LayoutList list;
  Entry& entry = *list.add_layouts();
  entry.set_id(lobby->options().layout_id);
  entry.set_name(displayable(name_within(admission.grant->scope, lobby->options().layout_name)));
  return list;
}

Listing::Sources Listing::gather(const Applicant& applicant, const std::string& only_id) {
  Sources sources{holdings_of(site_.access.database(), applicant), applicant.link_id, only_id};
  const Holdings& holdings = sources.holdings;
  if (holdings.person.empty() || holdings.reads_metrics) throw refusal_for({});
  if (only_id.empty()) {
    sources.layouts = site_.catalogue.all();
  } else {
    const std::optional<Listed> layout = site_.catalogue.find(only_id);
    sources.layouts =
        std::make_shared<const std::vector<Listed>>(layout ? std::vector{*layout} : std::vector<Listed>());
  }
  sources.comments = comments_.counts();
  sources.thumbnails = thumbnails_->store.all();
  sources.occupied = occupancy_->all();
  for (const std::shared_ptr<Lobby>& lobby : site_.rooms.lobbies()) {
    const std::string& id = lobby->options().layout_id;
    const auto revision = holdings.links.contains(id) ? lobby->room().revision() : nullptr;
    if (const auto sha256 = revision ? revision->sha256_if_ready() : std::nullopt) sources.shown[id] = *sha256;
  }
  sources.count_comments_on_comparisons(site_);
  sources.uploads = describe_uploads(uploads_.get(), holdings.standing);
  const auto owns = [&](const std::string& place) {
    return place == site_.catalogue.upload_folder() || holdings.standing.in(place) == Role::kOwner;
  };
  if (std::ranges::all_of(site_.catalogue.places(), owns)) sources.notices = site_.catalogue.notices();
  return sources;
}

wire::LayoutList Listing::compose(const Sources& sources) const {
  const Holdings& holdings = sources.holdings;
  wire::LayoutList list;
  Admission nearest;
  for (const Listed& layout : *sources.layouts) {
    const Admission admission = sources.admission(layout.id, layout.path);
    if (!admission.grant) {
      if (admission.link && (!nearest.link || admission.link->id == sources.link_id)) nearest = admission;
      continue;
    }
    const Grant& grant = *admission.grant;
    Entry& entry = *list.add_layouts();
    entry.set_id(layout.id);
    entry.set_name(displayable(name_within(grant.scope, layout.name)));
    entry.set_role(static_cast<wire::Role>(grant.role));
    entry.set_link_id(grant.link_id);
    if (is_limited(grant)) continue;

    const bool is_guest = !grant.link_id.empty() && !holdings.role(layout.id, layout.path);
    if (!is_guest) entry.set_folder(displayable(layout.folder));
    entry.set_bytes(static_cast<double>(layout.bytes));
    entry.set_changed(static_cast<double>(layout.changed_unix_s));
    if (const auto count = sources.comments->find(layout.id); count != sources.comments->end()) {
      const auto compared = sources.seen_on_comparisons.find(layout.id);
      entry.set_open_comments(count->second.plain +
                              (compared == sources.seen_on_comparisons.end() ? 0 : compared->second));
    }
    if (const auto room = sources.occupied.find(layout.id); room != sources.occupied.end()) {
      add_visitors(room->second, entry);
    }
    const auto stored = sources.thumbnails->find(layout.id);
    const bool fresh = stored != sources.thumbnails->end() && stored->second.version == thumbnails_->version_of(layout);
    add_thumbnail(fresh ? &stored->second : nullptr, layout, entry);
    if (const auto folder = deletable_in(layout.path, uploads_.get(), holdings.standing))
      entry.set_upload_folder(*folder);
  }
  if (list.layouts().empty()) {
    const bool belongs = has_standing(holdings, site_.catalogue);
    if (sources.only_id.empty() ? !belongs : nearest.link.has_value()) throw refusal_for(nearest);
    if (!sources.only_id.empty()) throw HttpError(404, kNoSuchLayout);
  }
  list.set_library(true);
  if (sources.uploads) *list.mutable_uploads() = *sources.uploads;
  for (const std::string& notice : sources.notices) list.add_notices(notice);
  return list;
}

wire::LayoutList Listing::list(const Applicant& applicant, const std::string& only_id) {
  return site_.catalogue.is_library() ? compose(gather(applicant, only_id)) : lone_layout(applicant);
}

HttpResponse Listing::answer(const HttpRequest& request, const Applicant& applicant) {
  HttpResponse response{200, {{"content-type", "application/x-protobuf"}, {"vary", "accept-encoding"}}};
  if (!site_.catalogue.is_library()) {
    response.body = lone_layout(applicant).SerializeAsString();
    return response;
  }
  const Sources sources = gather(applicant, request.parameter("layout"));
  const decltype(tagged_) large_parts = {sources.layouts, sources.comments, sources.thumbnails};
  const std::string key = sources.key();
  const auto is_held = [&](const std::string& tag) { return request.header("if-none-match").ends_with(tag); };
  {
    const std::scoped_lock lock(mutex_);
    const auto known = tagged_ == large_parts ? tags_.find(key) : tags_.end();
    if (known != tags_.end() && is_held(known->second)) return {304, {{"etag", known->second}}};
  }
  response.body = compose(sources).SerializeAsString();
  // Of the content, so that it holds on every server, and tells nothing of the layouts that are not in the list.
  const std::string tag = '"' + hash_of_token(response.body).substr(0, 32) + '"';
  if (sources.only_id.empty()) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(tagged_, large_parts) != large_parts || tags_.size() >= kMaxTags) tags_.clear();
    tags_[key] = tag;
  }
  if (is_held(tag)) return {304, {{"etag", tag}}};
  response.headers["etag"] = tag;
  if (response.body.size() > kWorthCompressingBytes && takes_gzip(request)) {
    response.body = gzipped(response.body);
    response.headers["content-encoding"] = "gzip";
  }
  return response;
}

HttpResponse Listing::thumbnail(const HttpRequest& request, const Applicant& applicant) {
  const Holdings holdings = holdings_of(site_.access.database(), applicant);
  if (holdings.person.empty()) throw refusal_for({});
  const std::optional<Listed> layout = site_.catalogue.find(request.parameter("layout"));
  const Admission admission = layout ? holdings.admission(layout->id, layout->path, applicant.link_id) : Admission();
  if (!layout || !admission.grant) throw HttpError(404, kNoSuchLayout);
  if (is_limited(*admission.grant)) throw HttpError(403, "A link to a part or to one revision opens no thumbnail.");
  const HttpResponse response = thumbnails_->answer(*layout);
  return response.status == 422 && admission.link ? text_response(422, "This layout has no thumbnail.") : response;
}

}  // namespace diecast
