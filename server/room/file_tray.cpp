#include "server/room/file_tray.h"

#include <fmt/core.h>

#include <array>
#include <atomic>

#include "protocol/files.pb.h"
#include "server/room/room.h"

namespace diecast {
namespace {

constexpr size_t kPartBytes = 64 << 10;

/// Each role has an allowance of its own, so that guests can use up only theirs.
size_t allowance_bytes(Role role) {
  return size_t{role == Role::kViewer ? 512U : 1024U} << 20;
}

std::atomic<size_t>& held_bytes(Role role) {
  static std::array<std::atomic<size_t>, static_cast<size_t>(Role::kOwner) + 1> by_role;
  return by_role.at(static_cast<size_t>(role));
}

}  // namespace

/// Anybody may load a style; markers take a reviewer.
size_t upload_limit_bytes(Role role) {
  return size_t{role == Role::kViewer ? 16U : 512U} << 20;
}

FileTray::~FileTray() {
  for (const auto& [number, held] : files_) held_bytes(role_) -= held.bytes.size();
}

uint32_t FileTray::offer(std::string bytes) {
  const std::scoped_lock lock(mutex_);
  if (files_.size() == kMaxFiles) remove(files_.begin()->first);
  charge(bytes.size());
  files_[++last_file_].bytes = std::move(bytes);
  return last_file_;
}

std::string FileTray::take(uint32_t file) {
  const std::scoped_lock lock(mutex_);
  return remove(file);
}

void FileTray::append(uint32_t file, std::string_view part, size_t limit_bytes) {
  const std::scoped_lock lock(mutex_);
  std::string& bytes = find(file).bytes;
  size_t total_bytes = part.size();
  for (const auto& [number, held] : files_) total_bytes += held.bytes.size();
  if (total_bytes > limit_bytes) {
    remove(file);
    throw CallError(CallError::kInvalid, fmt::format("A file can have at most {} MiB.", limit_bytes >> 20));
  }
  charge(part.size());
  bytes += part;
}

bool FileTray::next_part(uint32_t file, std::string& part) {
  const std::scoped_lock lock(mutex_);
  File& held = find(file);
  part = held.bytes.substr(held.sent_bytes, kPartBytes);
  held.sent_bytes += part.size();
  const bool last = held.sent_bytes == held.bytes.size();
  if (last) remove(file);
  return last;
}

FileTray::File& FileTray::find(uint32_t file) {
  const auto found = files_.find(file);
  if (found == files_.end()) throw CallError(CallError::kInvalid, "The server no longer has that file.");
  return found->second;
}

void FileTray::charge(size_t bytes) const {
  if ((held_bytes(role_) += bytes) <= allowance_bytes(role_)) return;
  held_bytes(role_) -= bytes;
  throw CallError(CallError::kUnavailable,
                  fmt::format("The server holds at most {} MiB of files in transit for this role. Try again later.",
                              allowance_bytes(role_) >> 20));
}

std::string FileTray::remove(uint32_t file) {
  std::string bytes = std::move(find(file).bytes);
  files_.erase(file);
  held_bytes(role_) -= bytes.size();
  return bytes;
}

void add_file_routes(Room& room) {
  room.routes.add<wire::UploadRequest>(
      Role::kViewer, Lane::kStore, [](const Caller& caller, const wire::UploadRequest& request) {
        Seat& seat = *caller.seat;
        wire::FileHandle handle;
        handle.set_file(request.file() == 0 ? seat.files.offer("") : request.file());
        seat.files.append(handle.file(), request.part(), upload_limit_bytes(seat.grant.role));
        return handle;
      });
  room.routes.add<wire::DownloadRequest>(
      Role::kViewer, Lane::kStore, [](const Caller& caller, const wire::DownloadRequest& request) {
        wire::FilePart part;
        part.set_last(caller.seat->files.next_part(request.file(), *part.mutable_part()));
        return part;
      });
}

}  // namespace diecast
