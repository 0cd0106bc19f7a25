#include "server/library/upload_folder.h"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <thread>

#include "layout/text.h"
#include "server/access/token.h"
#include "server/catalogue/file_kinds.h"
#include "server/net/http.h"
#include "server/storage/data_folder.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;

constexpr const char* kTurnFile = "turn";

[[noreturn]] void fail(std::string_view deed, const fs::path& path, int error = errno) {
  spdlog::error("Uploads: cannot {} {}: {}", deed, displayable(path.native()), std::generic_category().message(error));
  if (error == ENOSPC || error == EDQUOT || error == EFBIG) throw HttpError(507, "The server's disk is full.");
  throw HttpError(500, "The server cannot write to its upload folder. Its log says why.");
}

std::string spell_bytes(uint64_t bytes) {
  return bytes < (1 << 20) ? fmt::format("{} bytes", bytes)
                           : fmt::format("{:.1f} MB", static_cast<double>(bytes) / (1 << 20));
}

void sync_folder(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const int error = descriptor >= 0 && fsync(descriptor) == 0 ? 0 : errno;
  if (descriptor >= 0) close(descriptor);
  if (error != 0) fail("sync", folder, error);
}

}  // namespace

/// An open file, and the lock on it if that could be had.
class UploadFolder::LockedFile {
public:
  LockedFile(const fs::path& path, int flags, int lock)
      : descriptor(open(path.c_str(), flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0644)),
        error(descriptor >= 0 && TEMP_FAILURE_RETRY(flock(descriptor, lock)) == 0 ? 0 : errno) {}
  LockedFile(const LockedFile&) = delete;
  LockedFile& operator=(const LockedFile&) = delete;
  ~LockedFile() {
    if (descriptor >= 0) close(descriptor);
  }

  const int descriptor;
  const int error;
};

UploadFolder::UploadFolder(fs::path path, uint64_t quota_bytes)
    : path(std::move(path)), quota_bytes(quota_bytes), arriving_(this->path / kArrivingUploads) {
  try {
    const auto turn = take_turn();
    std::ignore = measure(true);
  } catch (const HttpError&) {  // It has been logged, and layouts can be shown all the same.
  }
}

std::unique_ptr<UploadFolder::LockedFile> UploadFolder::take_turn() const {
  mkdir(arriving_.c_str(), 0777);
  auto turn = std::make_unique<LockedFile>(arriving_ / kTurnFile, O_RDWR | O_CREAT, LOCK_EX);
  if (turn->error != 0) fail("lock", arriving_ / kTurnFile, turn->error);
  return turn;
}

UploadFolder::Contents UploadFolder::measure(bool has_turn) const {
  Contents contents;
  uint64_t used_bytes = 0;
  std::error_code error;
  for (fs::directory_iterator entry(arriving_, error); !error && entry != end(entry); entry.increment(error)) {
    if (entry->path().filename() == kTurnFile) continue;
    const LockedFile file(entry->path(), O_RDONLY, LOCK_SH | LOCK_NB);
    struct stat status{};
    if (file.error == 0 && has_turn) unlink(entry->path().c_str());
    if (file.error == 0 || fstat(file.descriptor, &status) != 0) continue;
    used_bytes += status.st_size;
    ++contents.files;
  }
  if (error && has_turn) fail("read", arriving_, error.value());

  fs::recursive_directory_iterator entry(path, fs::directory_options::skip_permission_denied, error);
  for (; !error && entry != end(entry); entry.increment(error)) {
    struct stat status{};
    if (entry->path() == arriving_) entry.disable_recursion_pending();
    if (lstat(entry->path().c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    used_bytes += status.st_size;
    ++contents.files;
    const FileNameKind kind = kind_of_name(entry->path().filename().native());
    if (kind != FileNameKind::kOther && kind != FileNameKind::kLayout)
      contents.companions[entry->path()] = status.st_size;
  }
  if (error && has_turn) fail("read", path, error.value());
  contents.free_bytes = quota_bytes - std::min(quota_bytes, used_bytes);
  return contents;
}

std::shared_ptr<const UploadFolder::Contents> UploadFolder::contents() {
  const std::scoped_lock lock(mutex_);
  if (changed_.exchange(false) || std::chrono::steady_clock::now() > measured_ + std::chrono::seconds(2)) {
    contents_ = std::make_shared<const Contents>(measure(false));
    measured_ = std::chrono::steady_clock::now();
  }
  return contents_;
}

void UploadFolder::require_free_name(const fs::path& target) const {
  std::error_code error;
  if (exists(symlink_status(target, error))) {
    throw HttpError(409, fmt::format("There is an upload called {} already. Delete it first, or choose another name.",
                                     in_quotes(target.filename().native())));
  }
  for (fs::path folder = target.parent_path(); folder != path; folder = folder.parent_path()) {
    if (const fs::file_status status = symlink_status(folder, error); exists(status) && !is_directory(status)) {
      throw HttpError(409, fmt::format("{} is not a folder.", in_quotes(folder.filename().native())));
    }
  }
}

void UploadFolder::require_room(uint64_t bytes, bool has_turn) const {
  const Contents contents = measure(has_turn);
  if (bytes > contents.free_bytes) {
    throw HttpError(413, fmt::format("The file has {}, and uploads have {} left of {} (--upload-quota).",
                                     spell_bytes(bytes), spell_bytes(contents.free_bytes), spell_bytes(quota_bytes)));
  }
  if (contents.files >= kMaxFiles) {
    throw HttpError(413, fmt::format("The server keeps at most {} uploads. Delete some first.", kMaxFiles));
  }
  if (std::error_code unknown; bytes > fs::space(path, unknown).available) fail("fit a file into", path, ENOSPC);
}

void UploadFolder::check(const fs::path& target, uint64_t bytes) const {
  require_free_name(target);
  require_room(bytes, false);
}

void UploadFolder::remove(const fs::path& target, const std::function<void()>& just_before,
                          const std::function<void()>& just_after) {
  const auto turn = take_turn();
  std::error_code error;
  if (fs::canonical(target, error) != target || !is_regular_file(target, error)) {
    throw HttpError(404, fmt::format("There is no upload called {}.", in_quotes(target.filename().native())));
  }
  just_before();
  if (unlink(target.c_str()) != 0) fail("delete", target);
  changed_ = true;
  just_after();
}

UploadFolder::Arrival::Arrival(UploadFolder& folder, fs::path target, uint64_t bytes)
    : folder_(folder), target_(std::move(target)), path_(folder.arriving_ / random_token()), missing_bytes_(bytes) {
  const auto turn = folder.take_turn();
  folder.require_free_name(target_);
  folder.require_room(bytes, true);
  file_ = std::make_unique<LockedFile>(path_, O_WRONLY | O_CREAT | O_EXCL, LOCK_EX);
  // Its full size from the start is what sets the room aside.
  if (file_->error != 0 || ftruncate(file_->descriptor, static_cast<off_t>(bytes)) != 0) {
    const int error = file_->error != 0 ? file_->error : errno;
    unlink(path_.c_str());
    fail("make", path_, error);
  }
  folder.changed_ = true;
}

UploadFolder::Arrival::~Arrival() {
  if (!file_) return;
  unlink(path_.c_str());
  folder_.changed_ = true;
  // Closing frees the blocks, which takes too long for the network's thread.
  try {
    std::thread([file = std::move(file_)] {}).detach();
  } catch (const std::system_error&) {  // With no thread to be had, it has been closed here.
  }
}

void UploadFolder::Arrival::append(std::string_view part) {
  if (part.size() > missing_bytes_) throw HttpError(400, "The file is longer than was announced.");
  missing_bytes_ -= part.size();
  while (!part.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(file_->descriptor, part.data(), part.size()));
    if (count < 0) fail("write", path_);
    part.remove_prefix(count);
  }
}

void UploadFolder::Arrival::complete(const std::function<void()>& just_before) {
  if (missing_bytes_ > 0) throw HttpError(400, "The file is shorter than was announced.");
  if (fsync(file_->descriptor) != 0) fail("sync", path_);
  const auto turn = folder_.take_turn();
  folder_.require_free_name(target_);
  just_before();
  std::error_code error;
  create_directories(target_.parent_path(), error);
  // Unlike `rename`, this replaces nothing. NFS may report a failure for a link that it has made; see link(2).
  if (link(path_.c_str(), target_.c_str()) != 0) {
    const int cause = errno;
    if (!equivalent(path_, target_, error)) {
      folder_.require_free_name(target_);
      fail("make", target_, cause);
    }
  }
  file_.reset();
  unlink(path_.c_str());
  folder_.changed_ = true;
  for (fs::path made = target_; made != folder_.path; made = made.parent_path()) sync_folder(made.parent_path());
}

}  // namespace diecast
