#include "server/api/stored_review.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

#include "server/access/access.h"
#include "server/base/file_version.h"
#include "server/review/notebook.h"
#include "server/review/review_desk.h"
#include "server/site/site.h"

namespace diecast::api {
namespace {

/// A script that polls has a file read only once. Empty if it cannot be read, or is being written.
std::string hash_of_file(const std::string& path) {
  constexpr size_t kMostKept = 10'000;
  static std::mutex mutex;
  static std::map<FileVersion::Stamp, std::string> kept;
  const FileVersion file(path);
  std::unique_lock lock(mutex);
  if (const auto found = kept.find(file.stamp()); found != kept.end()) return found->second;
  lock.unlock();
  std::string sha256 = file.sha256();
  lock.lock();
  if (kept.size() >= kMostKept) kept.clear();
  if (!sha256.empty()) kept[file.stamp()] = sha256;
  return sha256;
}

std::optional<Record> without_loading(const ScriptRequest& request, bool areas) {
  const Grant& grant = request.grant;
  // One that is loaded may be pinned to another revision than its file holds.
  if (!grant.scope.whole() || hash_on_show(request.site, request.layout_id)) return std::nullopt;
  const std::optional<Listed> layout = request.site.catalogue.find(request.layout_id);
  const std::string sha256 = layout ? hash_of_file(layout->path) : "";
  if (sha256.empty() || (!grant.revision.empty() && grant.revision != sha256)) return std::nullopt;

  Notebook notebook(request.site.access.database(), request.layout_id);
  notebook.refresh();
  const auto needs_room = [&](const auto& entry) {
    const wire::Note& note = *entry.second;
    return note.kind() == wire::Note::COMMENT && (note.view().has_comparison() || (areas && note.sha256() != sha256));
  };
  if (std::ranges::any_of(notebook.notes(), needs_room)) return std::nullopt;
  return make_record(notebook, Audience(grant, nullptr, sha256, notebook.revisions()));
}

}  // namespace

Record read_review(ScriptRequest& request, bool areas) {
  if (std::optional<Record> record = without_loading(request, areas)) return std::move(*record);
  return request.visit().review().record_for(request.visit().caller());
}

}  // namespace diecast::api
