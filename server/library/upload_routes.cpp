#include "server/library/upload_routes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "layout/text.h"
#include "protocol/library.pb.h"
#include "server/access/access.h"
#include "server/access/audit.h"
#include "server/access/holdings.h"
#include "server/base/arguments.h"
#include "server/base/file_version.h"
#include "server/catalogue/file_kinds.h"
#include "server/catalogue/layout_ids.h"
#include "server/library/upload_checks.h"
#include "server/library/upload_folder.h"
#include "server/site/site.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;

/// One request about one file, from somebody who may make it.
struct UploadOrder {
  UploadOrder(Site& site, std::shared_ptr<UploadFolder> uploads, const HttpRequest& request, Applicant applicant)
      : site(site), folder(std::move(uploads)), applicant(std::move(applicant)), name(request.parameter("name")) {
    const Holdings holdings = holdings_of(site.access.database(), this->applicant);
    if (holdings.person.empty()) throw HttpError(401, "Uploads take an owner's credential.");
    if (!folder) throw HttpError(403, "This server takes no uploads (--upload-quota).");
    const std::vector<std::string> own = upload_folders_of(holdings.standing, folder->path);
    if (own.empty()) throw HttpError(403, kOnlyOwners);
    const auto parameters = request.parameters();
    for (const auto& [field, value] : parameters) {
      constexpr auto kFields = std::to_array<std::string_view>({"name", "folder", "bytes", "layout", "link"});
      if (std::ranges::count(kFields, field) > 0) continue;
      throw HttpError(400, fmt::format("This request takes no {}, only name and folder.", in_quotes(field)));
    }
    target = folder->path / upload_path(parameters.contains("folder") ? parameters.at("folder") : own.front(), name);
    if (holdings.standing.in(target.parent_path().native()) != Role::kOwner) throw HttpError(403, kOnlyOwners);
  }

  /// Asks again, since an upload may take longer than a role lasts.
  void record(Deed deed, const std::string& layout_id) const {
    const Holdings holdings = holdings_of(site.access.database(), applicant);
    if (holdings.standing.in(target.parent_path().native()) != Role::kOwner) throw HttpError(403, kOnlyOwners);
    const Grant who{
        .person = holdings.person, .role = Role::kOwner, .user = holdings.user, .address = applicant.address};
    audit(site.access.database(), who, deed, layout_id, target.native());
  }

  /// Nothing that was said of a file, or shared of it, passes to the next of its name.
  void forget_former_layout() const {
    if (const std::string id = retire_layout_id(site.access.database(), target); !id.empty()) site.rooms.close(id);
  }

  [[nodiscard]] bool is_layout() const { return kind_of_name(name) == FileNameKind::kLayout; }

  static constexpr const char* kOnlyOwners = "Only an owner of the upload folder can add files to it, or delete them.";

  Site& site;
  std::shared_ptr<UploadFolder> folder;
  Applicant applicant;
  std::string name;
  fs::path target;
};

HttpResponse check(const UploadOrder& order, const HttpRequest& request) {
  const std::optional<uint64_t> bytes = parse_number<uint64_t>(request.parameter("bytes"));
  if (!bytes) throw HttpError(400, "Give the file's size as bytes=N.");
  order.folder->check(order.target, *bytes);
  return {204};
}

class IncomingFile {
public:
  IncomingFile(UploadOrder order, uint64_t bytes)
      : order_(std::move(order)), arrival_(*order_.folder, order_.target, bytes) {}

  void take(std::string_view part) {
    if (head_.size() < kUploadHeadBytes) {
      head_ += part.substr(0, kUploadHeadBytes - head_.size());
      if (head_.size() == kUploadHeadBytes) check_upload_head(order_.name, head_);
    }
    arrival_.append(part);
  }

  /// Returns the layout's id, if it is one.
  std::string finish() {
    check_upload_head(order_.name, head_);
    check_whole_upload(order_.name, arrival_.path(), order_.site.rooms.residents());
    const bool returns = order_.is_layout() && is_the_lost_file();
    std::string id;
    arrival_.complete([&] {
      if (order_.is_layout()) {
        if (!returns) order_.forget_former_layout();
        id = order_.site.access.layout_id(order_.target);
      }
      order_.record(Deed::kUploaded, id);
    });
    order_.site.catalogue.refresh(order_.folder->path);
    return id;
  }

private:
  /// Whether it is the very layout that went missing from its place without being deleted here, as with a lost disk.
  [[nodiscard]] bool is_the_lost_file() const {
    const std::set<std::string> known = known_revisions(order_.site.access.database(), order_.target);
    return !known.empty() && known.contains(FileVersion(arrival_.path()).sha256());
  }

  const UploadOrder order_;
  UploadFolder::Arrival arrival_;
  std::string head_;
};

HttpResponse receipt(const std::string& name, const std::string& layout_id, bool binary) {
  if (!binary) {
    const nlohmann::json answer = {{"name", name}, {"layout_id", layout_id}};
    return {201, {{"content-type", "application/json"}}, answer.dump() + "\n"};
  }
  wire::Uploaded answer;
  answer.set_name(name);
  answer.set_layout_id(layout_id);
  return {201, {{"content-type", "application/x-protobuf"}}, answer.SerializeAsString()};
}

HttpResponse receive(const UploadOrder& order, const HttpRequest& request) {
  const std::optional<uint64_t> bytes = parse_number<uint64_t>(request.header("content-length"));
  if (!bytes) throw HttpError(411, "An upload must say its length, so send a file and not a pipe.");
  const auto file = std::make_shared<IncomingFile>(order, *bytes);
  const bool binary = request.header("accept").find("application/x-protobuf") != std::string::npos;
  const auto take = [file](std::string_view part) {
    file->take(part);
    return std::optional<HttpResponse>();
  };
  return errand_response(
      {*bytes, take, [file, binary, name = order.name] { return receipt(name, file->finish(), binary); }});
}

HttpResponse discard(const UploadOrder& order, const HttpRequest& /*request*/) {
  return errand_response({.finish = [order] {
    const std::optional<Listed> layout = order.site.catalogue.at(order.target);
    order.folder->remove(
        order.target, [&] { order.record(Deed::kDeleted, layout ? layout->id : ""); },
        [&] { order.forget_former_layout(); });
    order.site.catalogue.refresh(order.folder->path);
    return HttpResponse{204};
  }});
}

}  // namespace

std::vector<std::string> upload_folders_of(const Standing& standing, const std::string& upload_folder) {
  if (standing.in(upload_folder) == Role::kOwner) return {""};
  std::vector<std::string> folders;
  for (const auto& [path, role] : standing.roles) {
    const bool is_file = kind_of_name(fs::path(path).filename().native()) != FileNameKind::kOther;
    if (role != Role::kOwner || is_file || !lies_in(path, upload_folder)) continue;
    const fs::path folder = path.substr(upload_folder.size() + 1);
    if (std::ranges::all_of(folder, is_plain_name, [](const fs::path& step) { return step.native(); })) {
      folders.push_back(folder);
    }
  }
  return folders;
}

void add_upload_routes(Site& site, const std::shared_ptr<UploadFolder>& folder) {
  const auto add = [&](const char* method, HttpResponse (*handle)(const UploadOrder&, const HttpRequest&)) {
    const auto answer = [&site, folder, handle](const HttpRequest& request, const Applicant& applicant) {
      return handle(UploadOrder(site, folder, request, applicant), request);
    };
    // A sign-in proxy lets scripts through to the second, and vouches for people only on the first.
    for (const char* path : {"/api/uploads", "/api/v1/uploads"}) site.add({method, path, answer, handle == receive});
  };
  add("GET", check);
  add("PUT", receive);
  add("DELETE", discard);
}

}  // namespace diecast
