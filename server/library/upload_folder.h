#pragma once

#include <atomic>
#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>

namespace diecast {

/// The folder that uploads go to, within its quota. Any number of servers may share it: the disk alone keeps the count,
/// and file locks, which end with their process, tell a running upload from what a crash has left. Thread-safe. All
/// methods wait for the disk, and throw `HttpError`. A `target` is a path below the folder.
class UploadFolder {
public:
  static constexpr size_t kMaxFiles = 10'000;

  struct Contents {
    uint64_t free_bytes = 0;  ///< What running uploads will take counts as taken.
    size_t files = 0;
    std::map<std::string, uint64_t> companions;  ///< The sizes of style, technology and marker files, by path.
  };

  class LockedFile;

  /// One upload under way, with its room set aside. Unless it is completed, it leaves nothing behind.
  class Arrival {
  public:
    Arrival(UploadFolder& folder, std::filesystem::path target, uint64_t bytes);
    ~Arrival();

    void append(std::string_view part);

    /// Where the bytes are until then.
    [[nodiscard]] const std::filesystem::path& path() const { return path_; }

    /// Syncs the file and gives it its name, if that is still free. `just_before` may throw to prevent that.
    void complete(const std::function<void()>& just_before);

  private:
    UploadFolder& folder_;
    const std::filesystem::path target_;
    const std::filesystem::path path_;
    uint64_t missing_bytes_;
    std::unique_ptr<LockedFile> file_;
  };

  /// `path` is canonical. Clears away what crashes have left, and never throws.
  UploadFolder(std::filesystem::path path, uint64_t quota_bytes);

  /// No more than two seconds old, and with all that this server has done.
  std::shared_ptr<const Contents> contents();

  /// Throws what an `Arrival` would.
  void check(const std::filesystem::path& target, uint64_t bytes) const;

  /// No upload can take the name between the two calls. The first may throw to prevent the removal.
  void remove(const std::filesystem::path& target, const std::function<void()>& just_before,
              const std::function<void()>& just_after);

  const std::filesystem::path path;
  const uint64_t quota_bytes;

private:
  [[nodiscard]] std::unique_ptr<LockedFile> take_turn() const;
  [[nodiscard]] Contents measure(bool has_turn) const;
  void require_free_name(const std::filesystem::path& target) const;
  void require_room(uint64_t bytes, bool has_turn) const;

  const std::filesystem::path arriving_;
  std::atomic<bool> changed_ = true;
  std::mutex mutex_;
  std::shared_ptr<const Contents> contents_;
  std::chrono::steady_clock::time_point measured_;
};

}  // namespace diecast
