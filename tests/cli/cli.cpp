#include "tests/cli/cli.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace diecast {

CommandOutcome diecast(Arguments arguments, const char* output, Arguments variables) {
  arguments.insert(arguments.begin(), fs::read_symlink("/proc/self/exe").replace_filename("diecast"));
  std::vector<char*> argv;
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  variables.insert(variables.end(), {"VK_ICD_FILENAMES=/dev/null", "HOME=" + fs::current_path().string()});
  std::vector<char*> environment;
  for (std::string& variable : variables) environment.push_back(variable.data());
  environment.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output, O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "stderr", O_WRONLY | O_CREAT | O_TRUNC, 0600);
  pid_t child = 0;
  int status = -1;
  if (posix_spawn(&child, argv[0], &files, nullptr, argv.data(), environment.data()) == 0) waitpid(child, &status, 0);
  posix_spawn_file_actions_destroy(&files);
  CommandOutcome outcome{WIFEXITED(status) ? WEXITSTATUS(status) : -1, contents_of("stdout"), contents_of("stderr")};
  fs::remove("stdout");
  return outcome;
}

std::string succeeds(const Arguments& arguments) {
  const CommandOutcome outcome = diecast(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

testing::AssertionResult refuses(const Arguments& arguments, const std::string& cause, const Arguments& variables) {
  const auto [status, out, err] = diecast(arguments, "stdout", variables);
  const size_t last_line = err.rfind('\n', err.size() - 2) + 1;
  if (status == 2 && out.empty() && err.find("diecast: ") == last_line && err.find(cause, last_line) != err.npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "status " << status << ", output \"" << out << "\", error \"" << err << '"';
}

Layout small_chip() {
  LayoutBuilder builder(2);
  const CellIndex via = builder.add_cell("via");
  builder.add_rect(kTop, 0, {-8000, -4000, 0, 4000});
  builder.add_rect(via, 1, {0, 0, 100, 100});
  builder.place(kTop, via, {6100, 2100}, {}, square_lattice(10, 200));
  builder.add_rect(builder.add_cell("spare\033[2J\xff"), 0, {0, 0, 1150, 300});
  return builder.finish();
}

}  // namespace diecast
