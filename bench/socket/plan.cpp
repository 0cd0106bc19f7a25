#include "bench/socket/plan.h"

#include <fstream>
#include <nlohmann/json.hpp>

namespace diecast {

SessionPlan read_plan(const std::string& path) {
  using Json = nlohmann::json;
  const Json json = Json::parse(std::ifstream(path));
  const auto window = [&](const Json& box_um) {
    return to_dbu({box_um.at(0), box_um.at(1), box_um.at(2), box_um.at(3)}, json.at("dbu_um"));
  };
  const auto starts = [](const Json& nets) {
    std::vector<SessionPlan::NetStart> found;
    for (const Json& net : nets) {
      const Json& at = net.at("at_dbu");
      found.push_back({{at.at(0), at.at(1)}, net.at("layer").at(0), net.at("layer").at(1)});
    }
    return found;
  };
  SessionPlan plan{.port = json.at("port"),
                   .layout_id = json.at("layout_id"),
                   .credential = json.at("credential"),
                   .started_s = json.at("started_s"),
                   .served = json.at("served"),
                   .replacement = json.at("replacement"),
                   .markers = json.at("markers"),
                   .close_dbu = window(json.at("close")),
                   .block = json.at("block"),
                   .leaves = json.at("leaves"),
                   .words = json.at("words"),
                   .signals = starts(json.at("signals")),
                   .supplies = starts(json.at("supplies"))};
  for (const Json& box_um : json.at("views")) plan.views_dbu.push_back(window(box_um));
  return plan;
}

}  // namespace diecast
