#pragma once

#include <chrono>
#include <filesystem>
#include <stop_token>

namespace diecast {

/// Hears when a program on this machine has finished writing a file, or has moved one to its name. It hears nothing of
/// other machines' writes, of a link's target, or once the user's inotify instances are used up: so look as well.
class WriteWatch {
public:
  explicit WriteWatch(const std::filesystem::path& file);
  ~WriteWatch();
  WriteWatch(const WriteWatch&) = delete;
  WriteWatch& operator=(const WriteWatch&) = delete;

  /// True at once if that has happened since the last call. False after `time`, or on a stop.
  bool wait_for(std::chrono::milliseconds time, const std::stop_token& stop);

private:
  [[nodiscard]] bool take_events() const;

  std::string name_;
  int events_;
  int waker_;
};

}  // namespace diecast
