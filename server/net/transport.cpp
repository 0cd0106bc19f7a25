#include "server/net/transport.h"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <limits>
#include <thread>

#include "layout/error.h"
#include "server/net/http_session.h"
#include "server/net/web_socket.h"

namespace diecast {
namespace {

namespace asio = boost::asio;
using asio::awaitable;
using asio::use_awaitable;
using asio::ip::tcp;
using boost::system::error_code;
using net::Harbour;
using namespace std::chrono_literals;

constexpr int kGoingAway = 1001;

tcp::acceptor take_port(asio::io_context& io, const TransportOptions& options) {
  for (uint16_t port = options.port;; ++port) {
    try {
      return {io, tcp::endpoint(asio::ip::make_address(options.address), port)};
    } catch (const boost::system::system_error& error) {
      const bool taken = error.code() == asio::error::address_in_use;
      if (taken && port - options.port < options.spare_ports && port < std::numeric_limits<uint16_t>::max()) continue;
      const std::string where = "port " + std::to_string(options.port) + " of " + options.address;
      throw InputError(taken ? where + " is taken by another program; choose another with --listen"
                             : "cannot listen on " + where + ": " + error.code().message());
    }
  }
}

awaitable<void> accept_connections(Harbour& harbour, tcp::acceptor& acceptor) {
  asio::steady_timer timer(harbour.io);
  while (acceptor.is_open()) {
    error_code error;
    auto token = asio::redirect_error(use_awaitable, error);
    tcp::socket socket(harbour.io);
    co_await acceptor.async_accept(socket, token);
    if (!acceptor.is_open()) break;
    if (error) {  // Out of file descriptors, most likely.
      co_await net::sleep_until(timer, net::Clock::now() + 50ms);
      continue;
    }
    if (harbour.strangers.size() >= harbour.options.max_strangers) harbour.strangers.front()->abort();
    auto connection = std::make_shared<net::Connection>(harbour, std::move(socket));
    harbour.strangers.push_back(connection.get());
    asio::co_spawn(harbour.io, net::speak_http(connection), asio::detached);
  }
}

}  // namespace

struct Transport::State {
  Harbour harbour;
  tcp::acceptor acceptor{harbour.io};
  uint16_t port = 0;
  std::jthread network_thread;
};

Transport::Transport(const TransportOptions& options) : state_(std::make_unique<State>()) {
  state_->harbour.options = options;
  if (options.tls) state_->harbour.tls.emplace(options.tls->certificate, options.tls->key);
  state_->acceptor = take_port(state_->harbour.io, options);
  state_->port = state_->acceptor.local_endpoint().port();
}

Transport::~Transport() {
  shut_down();
}

uint16_t Transport::port() const {
  return state_->port;
}

void Transport::serve(Service& service) {
  Harbour& harbour = state_->harbour;
  harbour.service = &service;
  asio::co_spawn(harbour.io, accept_connections(harbour, state_->acceptor), asio::detached);
  state_->network_thread = std::jthread([&harbour] { harbour.io.run(); });
}

size_t Transport::errands() const {
  return state_->harbour.errands;
}

void Transport::shut_down() {
  asio::post(state_->harbour.io, [state = state_.get()] {
    state->acceptor.close();
    while (!state->harbour.strangers.empty()) state->harbour.strangers.front()->abort();
    net::close_viewers(state->harbour, {kGoingAway, "The server has stopped."});
  });
}

}  // namespace diecast
