#pragma once

#include <string>
#include <string_view>

namespace diecast {

std::string to_base64(std::string_view bytes);

/// Empty if `text` is not base 64.
std::string from_base64(std::string_view text);

}  // namespace diecast
