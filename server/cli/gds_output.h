#pragma once

#include <string>

namespace diecast {

/// `-o OUT.gds`: as `check_output_file`, and refuses to replace `input` or any layout that diecast did not write.
void check_gds_output(const std::string& path, const std::string& input = "");

}  // namespace diecast
