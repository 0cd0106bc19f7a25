#pragma once

#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/message.hpp>

#include "server/net/connection.h"

namespace diecast::net {

using Upgrade = boost::beast::http::request<boost::beast::http::buffer_body>;

/// Accepts an upgrade, and carries the service's conversation until that has been destroyed.
asio::awaitable<void> speak_web_socket(std::shared_ptr<Connection> connection, const Upgrade& upgrade,
                                       const HttpRequest& request);

void close_viewers(Harbour& harbour, const Refusal& refusal);

}  // namespace diecast::net
