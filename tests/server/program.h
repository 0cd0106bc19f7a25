#pragma once

#include <csignal>

#include "layout/demo/gds_writer.h"
#include "tests/server/harness.h"
#include "tests/support/child.h"

namespace diecast {

/// The program, with a home folder of the test's.
class Process : public ChildProcess {
public:
  Process(const std::filesystem::path& home, Arguments arguments)
      : ChildProcess(with_program(std::move(arguments)), {"HOME=" + home.string()}) {}

  /// Waits for the link.
  [[nodiscard]] std::string link() const {
    EXPECT_TRUE(eventually([&] { return out().find('\n') != std::string::npos; })) << err();
    return out().substr(0, out().find('\n'));
  }

private:
  static Arguments with_program(Arguments arguments) {
    arguments.insert(arguments.begin(), built("diecast"));
    return arguments;
  }
};

inline uint16_t port_of(const std::string& link) {
  return static_cast<uint16_t>(std::stoi(link.substr(link.rfind(':') + 1)));
}

inline std::string credential_from(const std::string& link, const Endpoint& endpoint) {
  const HttpResponse response = fetch(endpoint, {"POST", "/api/credential", {}, link.substr(link.find("#code=") + 6)});
  EXPECT_EQ(response.status, 200);
  return response.body;
}

class Commands : public testing::Test {
protected:
  Commands() { write_gds(test_chip().layout, file_); }

  Process start(const Arguments& arguments) { return {home_.path(), arguments}; }
  Process serve(Arguments more = {}) {
    more.insert(more.begin(), {file_, "--device", "cpu", "--listen", "127.0.0.1:0"});
    return start(more);
  }

  std::string output_of(const Arguments& arguments) {
    Process process = start(arguments);
    EXPECT_EQ(process.exit_status(), 0) << process.err();
    return process.out();
  }

  testing::AssertionResult refuses(const Arguments& arguments, const std::string& cause) {
    Process process = start(arguments);
    const int status = process.exit_status();
    const std::string err = process.err();
    if (status == 2 && std::ranges::count(err, '\n') == 1 && err.find(cause) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "status " << status << ": " << err;
  }

  ScratchFolder home_;
  const std::string file_ = home_.path() / "chip.gds";
  const std::filesystem::path data_ = home_.path() / ".local/state/diecast";
};

}  // namespace diecast
