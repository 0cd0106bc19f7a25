#pragma once

#include <atomic>
#include <boost/asio/awaitable.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <chrono>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <utility>

#include "server/net/socket.h"
#include "server/net/transport.h"

/// The inside of a `Transport`. All of it belongs to the network thread.
namespace diecast::net {

namespace asio = boost::asio;
using Clock = std::chrono::steady_clock;

constexpr size_t kMaxStrangerBytes = 4 << 10;  ///< In a request's body or a first message.
constexpr std::chrono::seconds kClosingTime(2);

struct Connection;
class WebSocket;

/// What all connections share. The lists hold the oldest first.
struct Harbour {
  static constexpr size_t kWorkerThreads = 4;

  TransportOptions options;
  std::optional<TlsContext> tls;
  Service* service = nullptr;
  std::list<Connection*> strangers;
  std::list<WebSocket*> viewers;
  size_t unread_bytes = 0;
  std::atomic<size_t> errands = 0;
  asio::io_context io{1};
  asio::thread_pool workers{kWorkerThreads};
  asio::thread_pool leavers{kWorkerThreads};  ///< Ending a conversation waits for the picture in hand.
};

/// One accepted socket, whichever protocol it speaks by now.
struct Connection : std::enable_shared_from_this<Connection> {
  Connection(Harbour& harbour, Socket::Tcp tcp) : harbour(harbour), socket(std::move(tcp)), deadline(harbour.io) {}

  /// Closes the socket, so that whatever waits on it fails. May be repeated.
  void abort();
  /// Replaces any earlier deadline.
  void abort_after(Clock::duration time);

  Harbour& harbour;
  Socket socket;
  boost::beast::flat_buffer buffer;
  asio::steady_timer deadline;
  std::function<void()> on_abort;
  bool ended = false;
};

/// `job` must last until it has run.
asio::awaitable<void> run_on(asio::thread_pool& pool, const std::function<void()>& job);

/// Ends early, and without an error, if the timer is cancelled.
asio::awaitable<void> sleep_until(asio::steady_timer& timer, Clock::time_point time);

}  // namespace diecast::net
