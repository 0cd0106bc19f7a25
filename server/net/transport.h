#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "server/net/http.h"
#include "server/net/peer.h"

namespace diecast {

/// What a transport serves.
class Service {
public:
  virtual ~Service() = default;
  /// Runs on one of several worker threads. To a request for an upgrade, status 101 accepts it.
  virtual HttpResponse respond(const HttpRequest& request) = 0;
  /// Whether `respond` cannot block for it. It then runs on the network thread, however busy the workers are.
  [[nodiscard]] virtual bool is_quick(const HttpRequest& /*request*/) const { return false; }
  /// Follows an accepted upgrade, on the network thread.
  virtual std::unique_ptr<Conversation> converse(const HttpRequest& request, std::shared_ptr<Peer> peer) = 0;
};

struct TlsFiles {
  std::filesystem::path certificate;
  std::filesystem::path key;
};

struct TransportOptions {
  std::string address = "127.0.0.1";  ///< Numeric.
  uint16_t port = 0;                  ///< 0 picks a free one.
  std::optional<TlsFiles> tls;
  uint16_t spare_ports = 0;  ///< How many of those after `port` may stand in for it, if it is taken.
  /// Connections that have shown no credential. One more displaces the oldest, so that they cannot lock others out.
  size_t max_strangers = 256;
  /// How long a stranger has for each request, and then for its first message.
  std::chrono::milliseconds stranger_patience{10'000};
  /// How long a viewer may be silent, even to pings. These go out after half of it, within a proxy's usual 60 s.
  std::chrono::milliseconds viewer_patience{30'000};
};

/// HTTP and WebSocket on one port, with one network thread.
class Transport {
public:
  /// Takes the port. Throws `InputError` if it cannot.
  explicit Transport(const TransportOptions& options);
  /// Shuts down, and waits for every conversation to end.
  ~Transport();

  [[nodiscard]] uint16_t port() const;

  /// Starts to answer. `service` must outlive the transport.
  void serve(Service& service);

  /// Stops listening and begins to close every connection. Does not wait.
  /// Errands that have begun go on.
  void shut_down();

  /// How many errands are under way.
  [[nodiscard]] size_t errands() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace diecast
