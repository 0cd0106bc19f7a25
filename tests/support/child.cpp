#include "tests/support/child.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

namespace diecast {
namespace {

std::vector<char*> pointers_to(Arguments& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

ChildProcess::ChildProcess(Arguments command, Arguments variables) {
  command.insert(command.begin(), {"setpriv", "--pdeathsig", "KILL"});
  for (const std::string name : {"PATH", "TSAN_OPTIONS"}) {
    if (const char* value = std::getenv(name.c_str())) variables.push_back(name + "=" + value);
  }
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, 1, (output_.path() / "out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&files, 2, (output_.path() / "err").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addclosefrom_np(&files, 3);
  const int error = posix_spawnp(&id_, command[0].c_str(), &files, nullptr, pointers_to(command).data(),
                                 pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category(), command[0]);
}

ChildProcess::~ChildProcess() {
  if (status_) return;
  send(SIGKILL);
  waitpid(id_, nullptr, 0);
}

std::string ChildProcess::built(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

void ChildProcess::send(int signal) const {
  if (!status_) kill(id_, signal);
}

int ChildProcess::exit_status() {
  const auto end = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!status_ && std::chrono::steady_clock::now() < end) {
    if (int status = 0; waitpid(id_, &status, WNOHANG) == id_) {
      status_ = status;
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }
  return status_ && WIFEXITED(*status_) ? WEXITSTATUS(*status_) : -1;
}

}  // namespace diecast
