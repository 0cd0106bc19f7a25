#pragma once

#include <semaphore.h>

#include <atomic>
#include <csignal>

namespace diecast {

/// Wakes the main thread, from a signal handler or from a loader.
class Doorbell {
public:
  static void install() {
    sem_init(&semaphore, 0, 0);
    const auto on_signal = [](int number) {
      // A second signal cuts draining short.
      (number == SIGTERM && !terminated ? terminated : interrupted) = true;
      ring();
    };
    std::signal(SIGINT, on_signal);
    std::signal(SIGTERM, on_signal);
    std::signal(SIGPIPE, SIG_IGN);  // Whoever read the link may have closed our standard output.
  }
  static void ring() { sem_post(&semaphore); }
  static void wait() {
    while (sem_wait(&semaphore) != 0) {
    }
  }

  static bool signalled() { return terminated || interrupted; }

  static inline std::atomic<bool> terminated = false;   ///< Drain, and then stop.
  static inline std::atomic<bool> interrupted = false;  ///< Stop now.

private:
  static inline sem_t semaphore;
};

}  // namespace diecast
