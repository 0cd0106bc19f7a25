#include "server/net/connection.h"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <tuple>

namespace diecast::net {
namespace {

using asio::awaitable;
using asio::use_awaitable;
using boost::system::error_code;

awaitable<void> call(std::function<void()> job) {
  job();
  co_return;
}

}  // namespace

void Connection::abort() {
  ended = true;
  harbour.strangers.remove(this);
  error_code ignored;
  std::ignore = socket.next_layer().close(ignored);
  deadline.cancel();
  if (on_abort) on_abort();
}

void Connection::abort_after(Clock::duration time) {
  if (ended) return;
  deadline.expires_after(time);
  deadline.async_wait([self = shared_from_this()](error_code cancelled) {
    if (!cancelled) self->abort();
  });
}

awaitable<void> run_on(asio::thread_pool& pool, const std::function<void()>& job) {
  return asio::co_spawn(pool, call(job), use_awaitable);
}

awaitable<void> sleep_until(asio::steady_timer& timer, Clock::time_point time) {
  error_code cancelled;
  auto token = asio::redirect_error(use_awaitable, cancelled);
  timer.expires_at(time);
  co_await timer.async_wait(token);
}

}  // namespace diecast::net
