#include "server/library/catalogue.h"

#include <algorithm>

#include "server/access/access.h"

namespace diecast {

namespace fs = std::filesystem;

struct Catalogue::State {
  std::vector<std::string> places;
  Fence fence;
  std::shared_ptr<const std::vector<Listed>> all;
};

Catalogue::Catalogue(Access& access, const Options& options) : state_(std::make_unique<State>()) {
  std::vector<Listed> all;
  const auto list = [&](const fs::path& path, const std::string& typed) {
    all.push_back({access.layout_id(path), path, typed, path.empty() ? "demo chip" : path.filename()});
  };
  for (const std::string& typed : options.places) {
    const fs::path place = state_->places.emplace_back(typed.empty() ? "" : weakly_canonical(fs::absolute(typed)));
    if (std::error_code ignored; !is_directory(place, ignored)) {
      list(place, typed);
      continue;
    }
    state_->fence.folders.push_back(place);
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(place)) {
      if (entry.path().extension() == ".gds" && !entry.is_symlink()) list(entry.path(), "");
    }
  }
  state_->all = std::make_shared<const std::vector<Listed>>(std::move(all));
}

Catalogue::~Catalogue() = default;

bool Catalogue::is_library() const {
  return state_->places.size() > 1 || !state_->fence.folders.empty();
}

const std::vector<std::string>& Catalogue::places() const {
  return state_->places;
}

const Fence& Catalogue::fence() const {
  return state_->fence;
}

std::shared_ptr<const std::vector<Listed>> Catalogue::all() {
  return state_->all;
}

std::optional<Listed> Catalogue::find(const std::string& id) {
  const auto found = std::ranges::find(*state_->all, id, &Listed::id);
  return found == state_->all->end() ? std::nullopt : std::optional(*found);
}

std::optional<std::string> Catalogue::listed_path(const std::string& id) const {
  const auto found = std::ranges::find(*state_->all, id, &Listed::id);
  return found == state_->all->end() ? std::nullopt : std::optional(found->path);
}

void Catalogue::refresh(const std::string& /*folder*/) {}

}  // namespace diecast
