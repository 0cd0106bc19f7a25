#pragma once

#include <string>
#include <vector>

#include "server/base/arguments.h"

namespace diecast {

/// What bench/features says about a running server and the places to visit. bench/timing/layouts.py explains each.
struct SessionPlan {
  struct NetStart {
    Step at_dbu;
    uint32_t layer = 0;
    uint32_t datatype = 0;
  };

  uint16_t port = 0;
  std::string layout_id;
  std::string credential;
  double started_s = 0;  ///< Of the server, on the clock of `now_s`.
  std::string served;
  std::string replacement;
  std::string markers;
  std::vector<Window> views_dbu;
  Window close_dbu;
  std::string block;
  std::string leaves;
  std::vector<std::string> words;
  std::vector<NetStart> signals;
  std::vector<NetStart> supplies;
};

SessionPlan read_plan(const std::string& path);

}  // namespace diecast
