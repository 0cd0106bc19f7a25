#pragma once

#include <gtest/gtest.h>

#include "layout/demo/gds_writer.h"
#include "tests/support/files.h"
#include "tests/support/layout_builder.h"
#include "tests/support/picture.h"

namespace diecast {

namespace fs = std::filesystem;
using Arguments = std::vector<std::string>;

struct CommandOutcome {
  int status = -1;
  std::string out;
  std::string err;
};

/// Runs the real program, which lies beside this one. Vulkan finds no driver, so no result depends on the machine.
CommandOutcome diecast(Arguments arguments, const char* output = "stdout", Arguments variables = {});

std::string succeeds(const Arguments& arguments);

/// Status 2, no result, and one line of error that holds `cause`. Only lines of the log may come before it.
testing::AssertionResult refuses(const Arguments& arguments, const std::string& cause, const Arguments& variables = {});

/// Two top cells. The larger spans -8,-4 to 8,4 um: layer 1 fills its left half, and layer 2 has 100 small squares in
/// its upper right corner.
Layout small_chip();

/// Each test works in a new folder that holds chip.gds.
class Cli : public testing::Test {
protected:
  void SetUp() override {
    fs::current_path(folder_.path());
    write_gds(small_chip(), "chip.gds");
  }

  void TearDown() override { fs::current_path(home_); }

  static Picture rendered(const Arguments& options) {
    Arguments arguments = {"render", "chip.gds", "-o", "out.png"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    fs::remove("out.png");
    EXPECT_EQ(succeeds(arguments), "");
    return read_png("out.png");
  }

private:
  fs::path home_ = fs::current_path();
  ScratchFolder folder_;
};

}  // namespace diecast
