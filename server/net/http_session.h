#pragma once

#include "server/net/connection.h"

namespace diecast::net {

/// Answers a connection's requests until it ends, or becomes a WebSocket and that ends. Never throws.
asio::awaitable<void> speak_http(std::shared_ptr<Connection> connection);

}  // namespace diecast::net
