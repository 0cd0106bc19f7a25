#pragma once

#include <sys/types.h>

#include <string>

namespace diecast {

/// Debian's PostgreSQL on loopback, through the script tests/support/postgres. It ends with this object, or with this
/// process if that crashes. Each call returns when its work is done, or throws `std::runtime_error`.
class TestPostgres {
public:
  TestPostgres();
  TestPostgres(const TestPostgres&) = delete;
  TestPostgres& operator=(const TestPostgres&) = delete;
  ~TestPostgres();

  /// That of a database which was empty at first. It holds a password.
  const std::string& url();
  /// The URL of another empty database.
  std::string new_database() { return tell("new"); }

  void stop() { tell("stop"); }
  /// Without a checkpoint, so that `start` has to recover.
  void crash() { tell("crash"); }
  void start() { tell("start"); }

  /// It keeps its connections, and answers nothing.
  void freeze() { tell("freeze"); }
  void thaw() { tell("thaw"); }

private:
  std::string tell(const std::string& command);

  pid_t script_ = 0;
  int socket_ = -1;
  std::string url_;
};

}  // namespace diecast
