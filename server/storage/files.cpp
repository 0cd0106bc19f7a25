#include "server/storage/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>
#include <system_error>
#include <tuple>

#include "layout/error.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;

fs::path make_unique_folder(const fs::path& stem) {
  std::string name = stem.native() + "XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail_on(stem.parent_path(), errno);
  return name;
}

}  // namespace

void fail_on(const fs::path& path, int error) {
  throw InputError(path.string() + ": " + std::generic_category().message(error));
}

void sync_to_disk(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail_on(path, errno);
  const int error = fsync(descriptor) == 0 ? 0 : errno;
  close(descriptor);
  if (error != 0) fail_on(path, error);
}

void hand_over(const fs::path& path) {
  if (struct stat folder{}; geteuid() == 0 && stat(path.parent_path().c_str(), &folder) == 0) {
    std::ignore = lchown(path.c_str(), folder.st_uid, folder.st_gid);
  }
}

void make_private_folders(const fs::path& folder) {
  fs::path made;
  for (const fs::path& step : fs::absolute(folder)) {
    made /= step;
    if (std::error_code ignored; fs::is_directory(made, ignored)) continue;
    if (mkdir(made.c_str(), 0700) != 0 && errno != EEXIST) fail_on(made, errno);
    hand_over(made);
    sync_to_disk(made.parent_path());
  }
}

WorkFolder::WorkFolder(const fs::path& stem) : path(make_unique_folder(stem)) {}

WorkFolder::~WorkFolder() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

}  // namespace diecast
