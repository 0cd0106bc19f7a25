#include "server/base/write_watch.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <array>

namespace diecast {

WriteWatch::WriteWatch(const std::filesystem::path& file)
    : name_(file.filename()), events_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)), waker_(eventfd(0, EFD_CLOEXEC)) {
  inotify_add_watch(events_, file.has_parent_path() ? file.parent_path().c_str() : ".", IN_CLOSE_WRITE | IN_MOVED_TO);
}

WriteWatch::~WriteWatch() {
  close(events_);
  close(waker_);
}

bool WriteWatch::wait_for(std::chrono::milliseconds time, const std::stop_token& stop) {
  using Clock = std::chrono::steady_clock;
  const std::stop_callback wake(stop, [this] { eventfd_write(waker_, 1); });
  for (const auto end = Clock::now() + time; !stop.stop_requested() && time.count() > 0;
       time = std::chrono::ceil<std::chrono::milliseconds>(end - Clock::now())) {
    std::array<pollfd, 2> sources = {{{events_, POLLIN}, {waker_, POLLIN}}};
    if (poll(sources.data(), sources.size(), static_cast<int>(time.count())) > 0 && take_events()) return true;
  }
  return false;
}

bool WriteWatch::take_events() const {
  alignas(inotify_event) std::array<char, 16 << 10> buffer;
  const ssize_t size = read(events_, buffer.data(), buffer.size());
  bool heard = false;
  for (ssize_t at = 0; at < size;) {
    const auto* event = reinterpret_cast<const inotify_event*>(&buffer[at]);
    heard = heard || (event->len > 0 && name_ == event->name);
    at += static_cast<ssize_t>(sizeof *event + event->len);
  }
  return heard;
}

}  // namespace diecast
