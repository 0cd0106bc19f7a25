#include "server/base/terminal.h"

#include <fmt/core.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <chrono>
#include <iomanip>
#include <map>
#include <sstream>

#include "layout/error.h"
#include "layout/text.h"
#include "server/base/arguments.h"

namespace diecast {
namespace {

constexpr std::string_view kEraseLine = "\033[K";

int64_t now_ms() {
  return std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

struct LogSettings {
  std::string format = "text";
  std::string level = "info";
};

LogSettings& settings() {
  static LogSettings of_the_process;
  return of_the_process;
}

class SafeMessage final : public spdlog::custom_flag_formatter {
public:
  explicit SafeMessage(bool json) : json_(json) {}

  void format(const spdlog::details::log_msg& record, const std::tm& /*time*/, spdlog::memory_buf_t& line) override {
    std::string text = displayable(without_secrets({record.payload.begin(), record.payload.end()}));
    // With no control character left, JSON needs only quotes and backslashes escaped.
    if (json_) text = (std::ostringstream() << std::quoted(text)).str();
    line.append(text);
  }

  [[nodiscard]] std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<SafeMessage>(json_);
  }

private:
  bool json_;
};

/// `%*` stands for the message.
void use_pattern(const std::string& pattern, bool json = false) {
  using Zone = spdlog::pattern_time_type;
  auto formatter = std::make_unique<spdlog::pattern_formatter>(json ? Zone::utc : Zone::local);
  formatter->add_flag<SafeMessage>('*', json).set_pattern(pattern);
  spdlog::set_formatter(std::move(formatter));
}

void use_json() {
  use_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","message":%*})", true);
}

constexpr std::string_view kBlank = "***";

void blank_values(std::string& text, std::string_view key) {
  const std::string lowered = lower_case(text);
  for (size_t at = lowered.size(); at > 0 && (at = lowered.rfind(key, at - 1)) != std::string::npos;) {
    const size_t start = at + key.size();
    const bool quoted = text[start] == '\'';
    const size_t end = quoted ? text.find('\'', start + 1) : text.find_first_of("& \t\n\"", start);
    text.replace(start + (quoted ? 1 : 0), end - start - (quoted ? 1 : 0), kBlank);
  }
}

/// A password that was not escaped may itself hold "@" or "/".
void blank_passwords_of_urls(std::string& text) {
  for (size_t at = 0; (at = text.find("://", at)) != std::string::npos;) {
    at += 3;
    const size_t end = std::min(text.find_first_of(" \t\n", at), text.size());
    const std::string_view rest = std::string_view(text).substr(at, end - at);
    const size_t colon = rest.find(':');
    const size_t sign = rest.rfind('@');
    if (sign != std::string::npos && colon < sign) text.replace(at + colon + 1, sign - colon - 1, kBlank);
    at = text.find_first_of(" \t\n", at);
  }
}

}  // namespace

void log_to_standard_error() {
  spdlog::set_default_logger(spdlog::stderr_color_mt("diecast"));
  use_pattern("%H:%M:%S %^%l%$: %*");
}

Option log_format_option() {
  return {"--log-format", "text|json", "With json, each line of the log is one object", &settings().format};
}

Option log_level_option() {
  return {"--log-level", "debug|info|warning|error", "The least that is logged", &settings().level};
}

void log_as_a_server() {
  if (logs_json()) {
    use_json();
  } else if (lower_case(settings().format) == "text") {
    use_pattern("%Y-%m-%d %H:%M:%S %^%l%$: %*");
  } else {
    throw InputError("--log-format takes text or json, not " + in_quotes(settings().format));
  }
  const std::map<std::string, spdlog::level::level_enum> levels = {{"debug", spdlog::level::debug},
                                                                   {"info", spdlog::level::info},
                                                                   {"warn", spdlog::level::warn},
                                                                   {"warning", spdlog::level::warn},
                                                                   {"error", spdlog::level::err}};
  const auto level = levels.find(lower_case(settings().level));
  if (level == levels.end()) {
    throw InputError("--log-level takes debug, info, warning or error, not " + in_quotes(settings().level));
  }
  spdlog::set_level(level->second);
}

bool logs_json() {
  return lower_case(settings().format) == "json";
}

void report_fatal(std::string_view program, std::string_view message) {
  if (logs_json()) {
    use_json();  // The options may not have been heeded yet.
    spdlog::critical("{}", message);
  } else {
    const std::string line = fmt::format("{}: {}\n", program, displayable(without_secrets(std::string(message))));
    std::fputs(line.c_str(), stderr);
  }
}

std::string without_secrets(std::string text) {
  blank_passwords_of_urls(text);
  blank_values(text, "password=");
  blank_values(text, "#code=");
  return text;
}

ProgressLine::ProgressLine() : on_terminal_(isatty(STDERR_FILENO) == 1 && !logs_json()), shown_at_ms_(now_ms()) {}

ProgressLine::~ProgressLine() {
  if (on_terminal_) fmt::print(stderr, "{}", kEraseLine);
}

void ProgressLine::show(std::string_view stage, double fraction) {
  constexpr int64_t kIntervalMs = 100;
  if (!on_terminal_) return;
  const int64_t time_ms = now_ms();
  int64_t last_ms = shown_at_ms_;
  if (time_ms - last_ms < kIntervalMs || !shown_at_ms_.compare_exchange_strong(last_ms, time_ms)) return;
  // The cursor goes back to the margin, so that a line of the log overwrites this one.
  fmt::print(stderr, "{} {:.0f}%{}\r", stage, 100 * fraction, kEraseLine);
}

}  // namespace diecast
