#pragma once

#include <string>
#include <string_view>

#include "server/net/http.h"

namespace diecast {

/// Made for speed.
std::string gzipped(std::string_view bytes);

inline bool takes_gzip(const HttpRequest& request) {
  return request.header("accept-encoding").find("gzip") != std::string::npos;
}

}  // namespace diecast
