#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "server/base/command.h"

namespace diecast {

/// Sends the log to standard error, which leaves standard output to a command's result. Each record is one line of
/// valid UTF-8, with `without_secrets` applied.
void log_to_standard_error();

/// Both are bound to settings of the whole process.
Option log_format_option();
Option log_level_option();

/// Heeds those options, and dates each record. Call it before any other thread logs. Throws `InputError`.
void log_as_a_server();

bool logs_json();

/// Prints the error that the program ends with, whatever the level.
void report_fatal(std::string_view program, std::string_view message);

/// Blanks out passwords of databases and codes of links, which a message may quote from a mistyped command line.
std::string without_secrets(std::string text);

/// One line on standard error that says how far loading has come, and is erased at the end.
/// Shows nothing unless that is a terminal and the log is text. Thread-safe.
class ProgressLine {
public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void show(std::string_view stage, double fraction);

private:
  bool on_terminal_;
  std::atomic<int64_t> shown_at_ms_;
};

}  // namespace diecast
