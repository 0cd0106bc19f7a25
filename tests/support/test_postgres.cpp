#include "tests/support/test_postgres.h"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace diecast {

TestPostgres::TestPostgres() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "socketpair");
  }
  socket_ = ends[0];
  const timeval patience{.tv_sec = 120};
  setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);

  std::string script = DIECAST_POSTGRES_SCRIPT;
  std::string cache = DIECAST_POSTGRES_CACHE;
  const std::array<char*, 3> arguments = {script.data(), cache.data(), nullptr};
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  const int error = posix_spawn(&script_, script.c_str(), &files, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  close(ends[1]);
  if (error != 0) {
    close(socket_);
    throw std::system_error(error, std::generic_category(), script);
  }
}

TestPostgres::~TestPostgres() {
  shutdown(socket_, SHUT_WR);
  waitpid(script_, nullptr, 0);
  close(socket_);
}

const std::string& TestPostgres::url() {
  if (url_.empty()) url_ = new_database();
  return url_;
}

std::string TestPostgres::tell(const std::string& command) {
  const std::string line = command + '\n';
  send(socket_, line.data(), line.size(), MSG_NOSIGNAL);
  std::string answer;
  for (char letter = 0; TEMP_FAILURE_RETRY(recv(socket_, &letter, 1, 0)) == 1; answer += letter) {
    if (letter == '\n') return answer;
  }
  throw std::runtime_error("the test's PostgreSQL did not answer to " + command);
}

}  // namespace diecast
