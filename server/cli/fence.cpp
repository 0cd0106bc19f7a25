#include "server/cli/fence.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "layout/error.h"
#include "layout/text.h"

namespace diecast {

bool lies_within(const std::filesystem::path& path, const std::filesystem::path& folder) {
  const std::string& inner = path.native();
  const std::string& outer = folder.native();
  return !outer.empty() && inner.starts_with(outer) &&
         (inner.size() == outer.size() || outer.ends_with('/') || inner[outer.size()] == '/');
}

bool Fence::encloses(const std::filesystem::path& path) const {
  const bool is_shut = lies_within(path, shut);
  return std::ranges::any_of(folders, [&](const auto& folder) {
    return lies_within(path, folder) && !(is_shut && lies_within(shut, folder));
  });
}

bool Fence::holds(const std::filesystem::path& file) const {
  std::error_code missing;
  return folders.empty() || encloses(canonical(file, missing));
}

FencedFile::FencedFile(const Fence& fence, const std::filesystem::path& file)
    : descriptor_(open(file.c_str(), O_PATH | O_CLOEXEC)) {
  if (descriptor_ >= 0 && fence.holds(path())) return;
  if (descriptor_ >= 0) close(descriptor_);
  throw InputError(displayable(file.native()) + ": the file is gone, or a symbolic link has taken its place");
}

FencedFile::~FencedFile() {
  close(descriptor_);
}

std::string FencedFile::path() const {
  return "/proc/self/fd/" + std::to_string(descriptor_);
}

}  // namespace diecast
