#include "tests/cluster/rig/library_server.h"

#include <fmt/core.h>

#include "protocol/library.pb.h"
#include "tests/server/harness.h"

namespace diecast {
namespace {

const std::string kMetricsSecret(32, 'm');

std::string body_of(HttpResponse response) {
  if (response.status != 200) throw std::runtime_error(fmt::format("status {}: {}", response.status, response.body));
  return std::move(response.body);
}

}  // namespace

void await(const std::string& what, const std::function<bool()>& condition) {
  std::string complaint;
  const bool held = eventually([&] {
    try {
      return condition();
    } catch (const std::exception& error) {
      complaint = fmt::format(" ({})", error.what());
      return false;
    }
  });
  if (!held) throw std::runtime_error(fmt::format("waited in vain until {}{}", what, complaint));
}

LibraryServer::LibraryServer(Arguments arguments, const std::string& device) : command_(std::move(arguments)) {
  const std::filesystem::path secret = home_.write("metrics-secret", kMetricsSecret);
  permissions(secret, std::filesystem::perms::owner_read);
  command_.insert(command_.begin(), {ChildProcess::built("diecast"), "serve", "--device", device, "--listen",
                                     port.address(), "--data", home_.path() / "data", "--metrics-secret-file", secret});
  start();
}

void LibraryServer::start() {
  process_.reset();
  process_ = std::make_unique<ChildProcess>(command_, Arguments{"HOME=" + home_.path().string()});
}

std::string LibraryServer::code() const {
  std::string out;
  if (!eventually([&] { return (out = process_->out()).ends_with('\n'); })) {
    throw std::runtime_error("a server did not start: " + process_->err());
  }
  const std::string line = out.substr(0, out.find('\n'));
  return line.substr(line.rfind('=') + 1);
}

std::map<std::string, double> LibraryServer::metrics() const {
  std::istringstream lines(body_of(Holder{kMetricsSecret}.ask(endpoint, "GET", "/metrics")));
  std::map<std::string, double> values;
  for (std::string line; std::getline(lines, line);) {
    const size_t gap = line.rfind(' ');
    if (!line.empty() && !line.starts_with('#')) values[line.substr(0, gap)] = std::stod(line.substr(gap));
  }
  return values;
}

double LibraryServer::rooms() const {
  const std::map<std::string, double> values = metrics();
  return values.at(R"(diecast_rooms{state="open"})") + values.at(R"(diecast_rooms{state="loading"})");
}

Holder Holder::trading(const Endpoint& endpoint, const std::string& code, const std::string& layout_id) {
  const std::string query = layout_id.empty() ? "" : "?layout=" + layout_id;
  HttpResponse response = fetch(endpoint, {"POST", "/api/credential" + query, {}, code});
  return {body_of(response), response.headers["diecast-link"]};
}

HttpResponse Holder::ask(const Endpoint& endpoint, const std::string& method, const std::string& target,
                         const std::string& body) const {
  return fetch(endpoint, {method, target, {{"authorization", "Bearer " + credential}}, body});
}

std::map<std::string, std::string> Holder::layout_ids(const Endpoint& endpoint) const {
  wire::LayoutList list;
  list.ParseFromString(body_of(ask(endpoint, "GET", "/api/layouts")));
  std::map<std::string, std::string> ids;
  for (const wire::LayoutList::Entry& layout : list.layouts()) ids[layout.name()] = layout.id();
  return ids;
}

Holder invite(ViewerClient& owner, const Endpoint& endpoint, const std::string& layout_id, const std::string& cell) {
  wire::MakeLinkRequest request;
  request.set_role(wire::ROLE_REVIEWER);
  request.mutable_scope()->set_cell(cell);
  request.set_every_revision(true);
  request.set_revision(owner.revision);
  return Holder::trading(endpoint, owner.call<wire::MadeLink>(request).code(), layout_id);
}

void await_picture(ViewerClient& viewer, const Camera& camera) {
  viewer.look(camera);
  for (const double end_s = now_s() + kPatienceS; const auto message = viewer.receive(end_s);) {
    viewer.acknowledge(*message);
    if (message->has_complete() && message->complete().camera_sequence() == camera.sequence) return;
  }
  throw std::runtime_error(viewer.socket.closure() ? "closed: " + viewer.socket.closure()->reason : "no picture came");
}

}  // namespace diecast
