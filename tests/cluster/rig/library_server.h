#pragma once

#include <map>

#include "protocol/sharing.pb.h"
#include "server/bench/viewer_client.h"
#include "tests/support/child.h"
#include "tests/support/loopback.h"

namespace diecast {

/// As `eventually`, but throws, naming `what`. A `condition` that throws does not hold yet.
void await(const std::string& what, const std::function<bool()>& condition);

/// `diecast serve` in a process of its own, on a port that it keeps when it is started again.
class LibraryServer {
public:
  /// `arguments` name its places, and any further options.
  explicit LibraryServer(Arguments arguments, const std::string& device = "cpu");

  /// Kills it first if it is running.
  void start();
  /// Waits for its link, and returns the code in that.
  [[nodiscard]] std::string code() const;

  /// By name, with any labels as they are written.
  [[nodiscard]] std::map<std::string, double> metrics() const;
  [[nodiscard]] double viewers() const { return metrics().at("diecast_viewers"); }
  /// Those open or loading.
  [[nodiscard]] double rooms() const;

  ChildProcess& process() { return *process_; }

  const ReservedPort port;
  const Endpoint endpoint{port.number()};

private:
  const ScratchFolder home_;
  Arguments command_;
  std::unique_ptr<ChildProcess> process_;
};

/// A browser that has opened a link. Each call throws unless it succeeds.
struct Holder {
  static Holder trading(const Endpoint& endpoint, const std::string& code, const std::string& layout_id = "");

  /// This one throws only if the connection fails.
  [[nodiscard]] HttpResponse ask(const Endpoint& endpoint, const std::string& method, const std::string& target,
                                 const std::string& body = "") const;
  /// By name.
  [[nodiscard]] std::map<std::string, std::string> layout_ids(const Endpoint& endpoint) const;

  std::string credential;
  std::string link_id;
};

/// Has `owner` share every revision of the layout, or of one cell of it, and opens the link.
Holder invite(ViewerClient& owner, const Endpoint& endpoint, const std::string& layout_id,
              const std::string& cell = "");

/// Sends the camera and waits for its complete picture. Throws if the connection ends.
void await_picture(ViewerClient& viewer, const Camera& camera);

}  // namespace diecast
