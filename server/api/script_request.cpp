#include "server/api/script_request.h"

#include <nlohmann/json.hpp>

#include "server/lobby/lobby.h"
#include "server/site/site.h"

namespace diecast {

ScriptVisit& ScriptRequest::visit() {
  constexpr uint32_t kUsualWaitS = 50;  // Proxies commonly give up after a minute.
  constexpr uint32_t kMaxWaitS = 600;
  if (visit_) return *visit_;
  const std::chrono::seconds patience(fields.count("wait", kMaxWaitS).value_or(kUsualWaitS));
  std::shared_ptr<Lobby> lobby = site.rooms.open(layout_id);
  if (!lobby) throw HttpError(404, "This server no longer shows that layout.");
  return visit_.emplace(std::move(lobby), applicant, patience);
}

void ScriptRequest::check_admitted() const {
  if (visit_) visit_->check_admitted();
}

std::string ScriptRequest::link(const std::string& fragment) const {
  return page_of(site, layout_id) + (fragment.empty() ? "" : "#" + fragment);
}

std::string page_of(const Site& site, const std::string& layout_id) {
  return site.options.address + (site.catalogue.is_library() ? "?layout=" + layout_id : "");
}

std::optional<std::string> hash_on_show(const Site& site, const std::string& layout_id) {
  for (const std::shared_ptr<Lobby>& lobby : site.rooms.lobbies()) {
    if (lobby->options().layout_id != layout_id) continue;
    if (const auto revision = lobby->room().revision()) return revision->sha256_if_ready();
  }
  return std::nullopt;
}

HttpResponse json_response(const nlohmann::ordered_json& json, unsigned status) {
  return {status,
          {{"content-type", "application/json"}},
          json.dump(1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n'};
}

}  // namespace diecast
