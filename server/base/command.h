#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace diecast {

/// One argument of a command. Commands describe themselves in these terms so that one file alone compiles CLI11.
struct Option {
  std::string spelling;     ///< As CLI11 takes it: "-o,--output", or "file" for a positional argument.
  std::string placeholder;  ///< Stands for the value in the help, such as "WxH". Empty for a flag.
  std::string help;
  /// Holds the default beforehand. With a vector, the option may be repeated.
  std::variant<bool*, uint32_t*, uint64_t*, double*, std::string*, std::vector<std::string>*> target;
  bool required = false;
  std::string heading;  ///< In the help. Empty for the command's main options.
};

inline std::vector<Option> join_options(std::vector<Option> first, const std::vector<Option>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline std::vector<Option> under_heading(const std::string& heading, std::vector<Option> options) {
  for (Option& option : options) option.heading = heading;
  return options;
}

struct Command {
  std::string name;  ///< Such as "info" or "bench render".
  std::string help;
  std::vector<Option> options;
  std::function<int()> run;  ///< Owns the options' targets. Returns the exit status, or throws.
};

Command serve_command();
Command link_command();
Command info_command();
Command render_command();
Command demo_command();
Command markers_command();
Command trace_command();
Command diff_command();
Command report_command();
Command revision_command();
Command bench_render_command();
Command bench_stream_command();

}  // namespace diecast
