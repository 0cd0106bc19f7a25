#include "server/compare/side_finder.h"

#include <algorithm>
#include <ranges>

#include "layout/text.h"
#include "server/access/access.h"
#include "server/access/token.h"
#include "server/base/call_error.h"
#include "server/catalogue/catalogue.h"
#include "server/catalogue/file_kinds.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxOffered = 500;

/// Empty if it leads nowhere.
fs::path resolved(const fs::path& path) {
  std::error_code ignored;
  return fs::canonical(path, ignored);
}

/// How many folders up from `from` the way to `to` goes, and then how many down.
std::pair<ptrdiff_t, ptrdiff_t> way_between(std::string_view from, std::string_view to) {
  const auto [rest_from, rest_to] = std::ranges::mismatch(from, to);
  return {std::count(rest_from, from.end(), '/'), std::count(rest_to, to.end(), '/')};
}

}  // namespace

SideFinder::SideFinder(Access& access, const SideStore& store, std::string layout_id, const fs::path& file,
                       const fs::path& folder)
    : rights(access.database(), layout_id),
      access_(access),
      store_(store),
      layout_id_(std::move(layout_id)),
      file_(resolved(file)),
      folder_(resolved(folder)),
      salt_(random_token()) {}

wire::OtherSides SideFinder::list(const Grant& grant) const {
  wire::OtherSides answer;
  try {
    *answer.add_sides() = describe(find(grant, "previous"), grant);
  } catch (const CallError& error) {
    answer.set_why_no_previous(error.what());
  }
  *answer.add_sides() = describe({.id = std::string(Sides::kSelf)}, grant);
  size_t left_out = 0;
  for (const Side& side : store_.library != nullptr ? nearest_in_library(*grant.sides->get(), left_out)
                                                    : known_or_in_folder(grant, left_out)) {
    *answer.add_sides() = describe(side, grant);
  }
  answer.set_left_out(left_out);
  return answer;
}

std::vector<Side> SideFinder::known_or_in_folder(const Grant& grant, size_t& left_out) const {
  std::vector<Side> sides = grant.role == Role::kOwner ? in_folder() : std::vector<Side>();
  const std::shared_ptr<const Sides> open = grant.sides->get();
  for (const std::string& id : open->ids) {
    const std::optional<Side> side = id == layout_id_ || Sides::is_revision(id) ? std::nullopt : with_id(id);
    if (!side) continue;
    std::erase_if(sides, [&](const Side& other) { return other.path.native() == side->path.native(); });
    sides.push_back(*side);
  }
  std::ranges::sort(sides, [](const Side& a, const Side& b) {
    return std::tie(a.kind, b.changed_unix_s, a.path) < std::tie(b.kind, a.changed_unix_s, b.path);
  });
  std::vector<Side> offered;
  for (Side& side : sides) {
    if (offered.size() < kMaxOffered || !side.id.empty()) offered.push_back(std::move(side));
  }
  left_out = sides.size() - offered.size();
  return offered;
}

std::vector<Side> SideFinder::nearest_in_library(const Sides& open, size_t& left_out) const {
  const std::shared_ptr<const std::vector<Listed>> all = store_.library->all();
  std::vector<std::tuple<std::pair<ptrdiff_t, ptrdiff_t>, int64_t, const Listed*>> ranked;
  for (const Listed& layout : *all) {
    if (layout.id == layout_id_ || !open.has(layout.id)) continue;
    ranked.emplace_back(way_between(file_.native(), layout.path), -layout.changed_unix_s, &layout);
  }
  std::ranges::sort(ranked);
  std::vector<Side> sides;
  for (const auto& [way, age, layout] : ranked | std::views::take(kMaxOffered)) sides.push_back(library_side(*layout));
  left_out = ranked.size() - sides.size();
  return sides;
}

Side SideFinder::adopt(const std::string& handle) const {
  for (Side& side : in_folder()) {
    if (hash_of_token(salt_ + side.path.native()) != handle) continue;
    side.id = access_.layout_id(side.path);
    rights.share(side.id, "", true);
    return side;
  }
  throw CallError(CallError::kInvalid, "That file is no longer in the folder.");
}

Side SideFinder::find(const Grant& grant, const std::string& id) const {
  if (id == Sides::kSelf) return {.id = id};
  const std::shared_ptr<const Sides> open = grant.sides->get();
  const SideStore::Previous previous = store_.previous();
  if (id == "previous") {
    if (previous.side && open->has(previous.side->id)) return *previous.side;
    if (!previous.side && grant.revision.empty()) throw CallError(CallError::kInvalid, previous.why_none);
    throw CallError(CallError::kForbidden, "This link does not open an earlier version. An owner can share it.");
  }
  if (id == layout_id_ || !open->has(id)) {
    throw CallError(CallError::kForbidden,
                    "A comparison takes access to both sides, and this browser has none to the other. An owner can "
                    "share it.");
  }
  if (previous.side && previous.side->id == id) return *previous.side;
  if (Sides::is_revision(id)) {
    throw CallError(CallError::kInvalid,
                    "That version is no longer kept: the server holds only the one before its last reload. Compare "
                    "with a copy of the file instead.");
  }
  const std::optional<Side> side = with_id(id);
  if (!side) throw CallError(CallError::kInvalid, "The other layout's file has been moved or deleted.");
  return *side;
}

wire::OtherSide SideFinder::describe(const Side& side, const Grant& grant) const {
  wire::OtherSide message;
  message.set_kind(static_cast<wire::OtherSide::Kind>(side.kind));
  message.set_id(side.id);
  message.set_changed_unix_s(static_cast<double>(side.changed_unix_s));
  if (!side.is_file()) {
    message.set_name(side.kind == Side::Kind::kSelf ? "This layout" : "Before the last reload");
    return message;
  }
  // A file's name may say more than its block should.
  message.set_name(grant.scope.cell.empty() ? displayable(side.path.filename().native()) : "Another layout");
  const std::shared_ptr<const Sides> open = grant.sides->get();
  const bool by_folder = !open->folders.empty() && open->lies_within(side.id, open->folders);
  if (store_.library != nullptr ? !by_folder : grant.role != Role::kOwner) return message;
  if (side.id.empty()) message.set_handle(hash_of_token(salt_ + side.path.native()));
  message.set_folder(displayable(store_.library != nullptr ? side.folder : side.path.parent_path().string()));
  message.set_bytes(static_cast<double>(side.stamp[FileVersion::kSize]));
  return message;
}

std::vector<Side> SideFinder::in_folder() const {
  std::set<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder_, error); !error && entry != end(entry); entry.increment(error)) {
    if (kind_of_name(entry->path().filename().native()) != FileNameKind::kLayout) continue;
    std::error_code gone;
    paths.insert(entry->is_symlink(gone) ? resolved(entry->path()) : entry->path());
  }
  paths.erase(file_);
  std::vector<Side> sides;
  for (const fs::path& path : paths) {
    if (const std::optional<Side> side = file_side(path, "")) sides.emplace_back(*side).kind = Side::Kind::kBeside;
  }
  return sides;
}

std::optional<Side> SideFinder::with_id(const std::string& id) const {
  if (store_.library == nullptr) return file_side(access_.path_of(id).value_or(""), id);
  const std::optional<Listed> layout = store_.library->find(id);
  if (!layout) return std::nullopt;
  Side side = library_side(*layout);
  side.stamp = FileVersion(side.path).stamp();
  return side;
}

/// Of its stamp, it has only the size.
Side SideFinder::library_side(const Listed& layout) const {
  Side side{Side::Kind::kElsewhere, layout.id, layout.path, {}, layout.changed_unix_s, layout.folder};
  if (side.path.parent_path() == file_.parent_path()) side.kind = Side::Kind::kBeside;
  side.stamp[FileVersion::kSize] = static_cast<int64_t>(layout.bytes);
  return side;
}

std::optional<Side> SideFinder::file_side(const fs::path& path, const std::string& id) const {
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return std::nullopt;
  const FileVersion::Stamp stamp = FileVersion(path).stamp();
  return Side{path.parent_path() == folder_ ? Side::Kind::kBeside : Side::Kind::kElsewhere, id, path, stamp,
              stamp[FileVersion::kWrittenNs] / 1'000'000'000};
}

}  // namespace diecast
