#include "server/bench/client.h"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>
#include <deque>

#include "server/net/beast_headers.h"
#include "server/net/socket.h"

namespace diecast {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;

/// The completion handler of a step that is waited for.
struct Outcome {
  std::optional<error_code>* result;
  void operator()(error_code error, size_t /*bytes*/ = 0) const { *result = error; }
};

/// A connected socket, with TLS started if the endpoint has it.
struct Line {
  explicit Line(const Endpoint& endpoint) : host("127.0.0.1:" + std::to_string(endpoint.port)) {
    socket().next_layer().connect({asio::ip::address_v4::loopback(), endpoint.port});
    socket().next_layer().set_option(tcp::no_delay(true));
    if (endpoint.certificate.empty()) return;
    socket().async_start_tls(tls.emplace(endpoint.certificate), step());
    finish_step();
  }

  Socket& socket() { return websocket.next_layer(); }

  Outcome step() {
    result.reset();
    return {&result};
  }

  void finish_step() {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
    while (!result) {
      if (io.run_one_until(deadline) == 0) throw std::runtime_error("the server did not answer");
    }
    if (*result) throw boost::system::system_error(*result);
  }

  std::string host;
  std::optional<TlsContext> tls;
  std::optional<error_code> result;
  asio::io_context io{1};
  asio::executor_work_guard<asio::io_context::executor_type> keep_running{io.get_executor()};
  boost::beast::websocket::stream<Socket, false> websocket{tcp::socket(io)};
  boost::beast::flat_buffer buffer;
};

}  // namespace

HttpResponse fetch(const Endpoint& endpoint, const HttpRequest& request) {
  Line line(endpoint);
  http::request<http::string_body> message(http::string_to_verb(request.method), request.target, 11, request.body);
  message.set(http::field::host, line.host);
  for (const auto& [name, value] : request.headers) message.set(name, value);
  message.prepare_payload();
  http::async_write(line.socket(), message, line.step());
  line.finish_step();
  http::response_parser<http::string_body> parser;
  parser.body_limit(256 << 20);
  http::async_read(line.socket(), line.buffer, parser, line.step());
  line.finish_step();
  return {parser.get().result_int(), headers_of(parser.get()), parser.get().body()};
}

struct WebSocketClient::State : Line {
  using Line::Line;

  void write_next() {  // NOLINT(misc-no-recursion): each write starts from the event loop.
    const std::function<void(error_code, size_t)> written = [this](error_code error, size_t /*bytes*/) {
      outgoing.pop_front();
      if (error) outgoing.clear();
      if (!outgoing.empty()) write_next();
    };
    websocket.async_write(asio::buffer(outgoing.front()), written);
  }

  std::deque<std::string> outgoing;
  bool reading = false;
  std::optional<Closure> closure;
};

WebSocketClient::WebSocketClient(const Endpoint& endpoint, const std::string& target)
    : state_(std::make_unique<State>(endpoint)) {
  state_->websocket.binary(true);
  state_->websocket.async_handshake(state_->host, target, state_->step());
  state_->finish_step();
}

WebSocketClient::~WebSocketClient() = default;

void WebSocketClient::send(std::string message) {
  asio::post(state_->io, [state = state_.get(), message = std::move(message)]() mutable {
    state->outgoing.push_back(std::move(message));
    if (state->outgoing.size() == 1) state->write_next();
  });
}

void WebSocketClient::flush(Deadline deadline) {
  state_->io.poll();
  while (!state_->outgoing.empty() && state_->io.run_one_until(deadline) > 0) {
  }
}

std::optional<std::string> WebSocketClient::receive(Deadline deadline) {
  State& state = *state_;
  if (state.closure) return std::nullopt;
  if (!std::exchange(state.reading, true)) state.websocket.async_read(state.buffer, state.step());
  state.io.poll();
  while (!state.result && state.io.run_one_until(deadline) > 0) {
  }
  if (!state.result) return std::nullopt;
  state.reading = false;
  if (*state.result) {
    state.closure = Closure{state.websocket.reason().code, state.websocket.reason().reason.c_str()};
    return std::nullopt;
  }
  std::string message(static_cast<const char*>(state.buffer.data().data()), state.buffer.size());
  state.buffer.clear();
  return message;
}

const std::optional<WebSocketClient::Closure>& WebSocketClient::closure() const {
  return state_->closure;
}

}  // namespace diecast
