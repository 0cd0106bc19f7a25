#include "server/cli/gds_output.h"

#include <filesystem>

#include "layout/demo/gds_writer.h"
#include "layout/error.h"
#include "server/base/arguments.h"

namespace diecast {

void check_gds_output(const std::string& path, const std::string& input) {
  namespace fs = std::filesystem;
  check_output_file(path, "GDSII", {".gds", ".gds2", ".gdsii"});
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored) || fs::is_empty(path, ignored)) return;
  if (fs::equivalent(path, input, ignored)) throw InputError(path + ": that would overwrite the layout");
  if (!is_written_by_diecast(path)) {
    throw InputError(path + ": the file exists, and diecast did not write it; choose another name, or remove it");
  }
}

}  // namespace diecast
