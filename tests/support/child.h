#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "tests/support/files.h"

namespace diecast {

using Arguments = std::vector<std::string>;

/// A program that runs beside a test. It is killed when this goes, or the thread that made it ends in any way.
class ChildProcess {
public:
  /// The first of `command` is a path, or a name in `PATH`. `variables`, as NAME=VALUE, are all of its environment but
  /// for `PATH` and the sanitizers' options.
  ChildProcess(Arguments command, Arguments variables);
  ~ChildProcess();

  /// The path of one of our programs, which all lie beside this one.
  static std::string built(const std::string& name);

  [[nodiscard]] pid_t id() const { return id_; }
  void send(int signal) const;

  /// Waits up to a minute. -1 unless it exits by itself.
  int exit_status();

  [[nodiscard]] std::string out() const { return contents_of(output_.path() / "out"); }
  [[nodiscard]] std::string err() const { return contents_of(output_.path() / "err"); }

private:
  ScratchFolder output_;
  pid_t id_ = 0;
  std::optional<int> status_;
};

}  // namespace diecast
