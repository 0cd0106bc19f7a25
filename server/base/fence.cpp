#include "server/base/fence.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "layout/error.h"
#include "layout/text.h"

namespace diecast {

bool lies_in(std::string_view path, std::string_view folder) {
  if (folder == "/" || path == folder) return true;
  return !folder.empty() && path.starts_with(folder) && path[folder.size()] == '/';
}

bool Fence::encloses(const std::filesystem::path& path) const {
  const bool is_shut = !shut.empty() && lies_in(path.native(), shut.native());
  return std::ranges::any_of(folders, [&](const auto& folder) {
    return lies_in(path.native(), folder.native()) && !(is_shut && lies_in(shut.native(), folder.native()));
  });
}

bool Fence::holds(const std::filesystem::path& file) const {
  std::error_code missing;
  return folders.empty() || (encloses(canonical(file, missing)) && !missing);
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
