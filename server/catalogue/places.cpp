#include "server/catalogue/places.h"

#include <fmt/core.h>

#include <algorithm>

#include "layout/error.h"
#include "layout/text.h"

namespace diecast {

namespace fs = std::filesystem;

bool makes_a_library(const std::vector<std::string>& places) {
  std::error_code ignored;
  return places.size() > 1 || (places.size() == 1 && fs::is_directory(places[0], ignored));
}

Places::Places(const Catalogue::Options& options) {
  for (const std::string& typed : options.places) {
    const fs::path place = typed.empty() ? "" : weakly_canonical(fs::absolute(typed));
    if (std::ranges::count(all, place.native()) > 0) continue;
    all.push_back(place);
    if (std::error_code ignored; is_directory(place, ignored)) {
      fence.folders.push_back(place);
    } else {
      files[place] = typed;
    }
  }
  is_library = makes_a_library(options.places);
  if (!is_library) return;
  if (!options.data_folder.empty()) fence.shut = fs::canonical(options.data_folder);
  if (std::ranges::count(fence.folders, fence.shut) > 0) {
    throw InputError(displayable(fence.shut.native()) + " is served, so it cannot be the data folder too (--data)");
  }
  if (!options.upload_folder.empty()) add_upload_folder(options.upload_folder);
  name_roots();
}

void Places::add_upload_folder(const std::string& typed) {
  std::error_code error;
  if (fs::create_directories(typed, error)) fs::permissions(typed, fs::perms::owner_all, error);
  if (!error) upload_folder = fs::canonical(typed, error);
  if (error) throw InputError(fmt::format("--uploads: {}: {}", displayable(typed), error.message()));
  const auto is_held = [&](const fs::path& place) { return lies_in(place.native(), upload_folder); };
  if (std::ranges::any_of(all, is_held) || is_held(fence.shut)) {
    throw InputError(
        fmt::format("--uploads: owners can write to and delete from {}, so it may hold neither the data "
                    "folder nor anything else that is served",
                    displayable(upload_folder)));
  }
  all.push_back(upload_folder);
  fence.folders.emplace_back(upload_folder);
}

void Places::name_roots() {
  if (!upload_folder.empty()) roots_.emplace_back(upload_folder, "");
  for (const fs::path& folder : fence.folders) {
    const auto holds_it = [&](const fs::path& other) {
      return other != folder && lies_in(folder.native(), other.native());
    };
    if (folder != upload_folder && std::ranges::none_of(fence.folders, holds_it)) roots_.emplace_back(folder, "");
  }
  for (auto& root : roots_) {
    // Two of one name are told apart by the folders above them.
    fs::path shown = root.first.filename();
    const auto is_alike = [&](const auto& other) {
      return &other != &root && other.first.native().ends_with("/" + shown.native());
    };
    for (fs::path above = root.first.parent_path(); above.has_relative_path() && std::ranges::any_of(roots_, is_alike);
         above = above.parent_path()) {
      shown = above.filename() / shown;
    }
    root.second = shown;
  }
}

std::string Places::folder_shown(const std::string& path) const {
  const fs::path folder = path.substr(0, path.rfind('/'));
  for (const auto& [root, shown] : roots_) {
    if (lies_in(folder.native(), root.native())) return shown + folder.native().substr(root.native().size());
  }
  return "";
}

}  // namespace diecast
