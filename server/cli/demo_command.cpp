#include <memory>

#include "layout/demo/demo_chip.h"
#include "layout/demo/gds_writer.h"
#include "server/base/command.h"
#include "server/cli/gds_output.h"

namespace diecast {
namespace {

struct DemoJob {
  std::string output;
  double scale = 1;
  bool flat = false;
};

int write_demo(const DemoJob& job) {
  check_gds_output(job.output);
  write_gds(make_demo_chip(job.scale, job.flat), job.output);
  return 0;
}

}  // namespace

Command demo_command() {
  const auto job = std::make_shared<DemoJob>();
  return {"demo",
          "Write a generated chip as GDSII, for trials and benchmarks",
          {{"-o,--output", "OUT.gds", "The file to write", &job->output, true},
           {"--scale", "N", "About N times 500,000 stored shapes, all distinct", &job->scale},
           {"--flat", "", "Put every shape in one cell", &job->flat}},
          [job] { return write_demo(*job); }};
}

}  // namespace diecast
