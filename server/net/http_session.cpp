#include "server/net/http_session.h"

#include <netinet/tcp.h>

#include <algorithm>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/http.hpp>
#include <limits>
#include <string>

#include "server/net/beast_headers.h"
#include "server/net/web_socket.h"

namespace diecast::net {
namespace {

namespace http = boost::beast::http;
using asio::awaitable;
using asio::use_awaitable;
using asio::ip::tcp;
using boost::system::error_code;
using RequestParser = http::request_parser<http::buffer_body>;
using namespace std::chrono_literals;

constexpr size_t kMaxErrands = 64;
constexpr size_t kErrandPartBytes = 256 << 10;
constexpr auto kErrandAnswerTime = 120s;

class HttpSession {
public:
  explicit HttpSession(Connection& connection) : connection_(connection), harbour_(connection.harbour) {}
  HttpSession(const HttpSession&) = delete;
  HttpSession& operator=(const HttpSession&) = delete;
  ~HttpSession() {
    if (on_errand_) --harbour_.errands;
  }

  awaitable<void> answer_requests() {
    const auto last_request = Clock::now() + harbour_.options.stranger_patience;
    connection_.abort_after(harbour_.options.stranger_patience);
    tune_socket();
    bool right_scheme = true;
    if (harbour_.tls) right_scheme = co_await start_tls(*harbour_.tls);

    for (bool keep_alive = true; keep_alive; connection_.abort_after(harbour_.options.stranger_patience)) {
      RequestParser parser;
      parser.body_limit(std::numeric_limits<uint64_t>::max());
      parser.header_limit(32 << 10);  // Other sites on localhost share their cookies with us.
      co_await http::async_read_header(connection_.socket, connection_.buffer, parser, use_awaitable);
      const RequestParser::value_type& message = parser.get();
      HttpRequest request{std::string(message.method_string()), std::string(message.target()), headers_of(message)};
      request.address = connection_.socket.next_layer().remote_endpoint().address().to_string();
      request.large_body = parser.content_length().value_or(0) > kMaxStrangerBytes || parser.chunked();
      // A proxy may pass on any body in chunks, so whether it is large shows only on reading.
      if (!request.large_body || (parser.chunked() && !expects_go_ahead(parser))) {
        request.body = co_await read_body(parser, kMaxStrangerBytes + 1);
        request.large_body = !parser.is_done() || request.body.size() > kMaxStrangerBytes;
      }

      HttpResponse response;
      const std::function<void()> respond = [&] { response = harbour_.service->respond(request); };
      if (!right_scheme) {
        response = text_response(400, "This server uses TLS: begin its address with https://");
      } else if (harbour_.service->is_quick(request)) {
        respond();
      } else {
        co_await run_on(harbour_.workers, respond);
      }
      if (response.status == 101) {
        const std::shared_ptr<Connection> connection = connection_.shared_from_this();
        co_await speak_web_socket(connection, message, request);
        co_return;
      }
      std::shared_ptr<const Errand> errand = response.errand;
      if (errand) response = co_await run_errand(parser, std::move(request.body), std::move(response));
      // A long answer waits for its reader, and counts against their limits meanwhile.
      if (response.body.size() <= kMaxStrangerBytes) errand.reset();
      keep_alive = parser.is_done() && !on_errand_ && message.keep_alive() && Clock::now() < last_request;
      http::response<http::string_body> reply = reply_to(message, std::move(response), keep_alive);
      co_await http::async_write(connection_.socket, reply, use_awaitable);
      if (!parser.is_done()) co_await linger();
    }
  }

private:
  void tune_socket() {
    connection_.socket.next_layer().set_option(tcp::no_delay(true));
    // Or the kernel takes megabytes for a stalled reader, and nothing can overtake them.
    const int unsent_bytes = 16384;
    setsockopt(connection_.socket.next_layer().native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &unsent_bytes,
               sizeof unsent_bytes);
  }

  /// False if the client speaks plain HTTP, as it does when someone types the address without its scheme.
  awaitable<bool> start_tls(TlsContext& context) {
    constexpr char kHandshakeRecord = 0x16;
    char first = 0;
    const asio::mutable_buffer into(&first, 1);
    co_await connection_.socket.next_layer().async_receive(into, tcp::socket::message_peek, use_awaitable);
    if (first != kHandshakeRecord) co_return false;
    co_await connection_.socket.async_start_tls(context, use_awaitable);
    co_return true;
  }

  static bool expects_go_ahead(const RequestParser& parser) {
    return boost::beast::iequals(parser.get()[http::field::expect], "100-continue");
  }

  /// Stops short of `most_bytes` only at the body's end.
  awaitable<std::string> read_body(RequestParser& parser, size_t most_bytes) {
    if (parser.is_done()) co_return std::string();
    if (expects_go_ahead(parser)) {
      parser.get().erase(http::field::expect);
      http::response<http::empty_body> go_ahead(http::status::continue_, parser.get().version());
      co_await http::async_write(connection_.socket, go_ahead, use_awaitable);
    }
    std::string part(most_bytes, '\0');
    parser.get().body().data = part.data();
    parser.get().body().size = part.size();
    connection_.buffer.reserve(std::min<size_t>(most_bytes, 64 << 10));  // Or Beast reads 512 bytes at a time.
    error_code error;
    auto token = asio::redirect_error(use_awaitable, error);
    co_await http::async_read(connection_.socket, connection_.buffer, parser, token);
    if (error && error != http::error::need_buffer) throw boost::system::system_error(error);
    part.resize(part.size() - parser.get().body().size);
    co_return part;
  }

  /// `part` is what has been read of the body. The headers of `accepted` go into the answer.
  awaitable<HttpResponse> run_errand(RequestParser& parser, std::string part, HttpResponse accepted) {
    const Errand& errand = *accepted.errand;
    HttpResponse response;
    if (harbour_.errands >= kMaxErrands) {
      response = text_response(503, "The server is busy with other long requests. Try again soon.");
    } else if (parser.content_length().value_or(0) > errand.max_body_bytes) {
      response = too_large(errand.max_body_bytes);
    } else {
      ++harbour_.errands;
      on_errand_ = true;
      harbour_.strangers.remove(&connection_);
      asio::thread_pool own_thread(1);
      std::optional<HttpResponse> outcome;
      const std::function<void()> take = [&] { outcome = errand.take(part); };
      const std::function<void()> finish = [&] { outcome = errand.finish(); };
      for (uint64_t bytes = 0; !outcome;) {
        connection_.deadline.cancel();
        if (part.empty() && parser.is_done()) {
          co_await run_on(own_thread, finish);
        } else if (part.empty()) {
          connection_.abort_after(harbour_.options.viewer_patience);
          part = co_await read_body(parser, kErrandPartBytes);
        } else if ((bytes += part.size()) > errand.max_body_bytes) {
          outcome = too_large(errand.max_body_bytes);
        } else {
          if (errand.take) co_await run_on(own_thread, take);
          part.clear();
        }
      }
      response = std::move(*outcome);
      connection_.abort_after(kErrandAnswerTime);
    }
    response.headers.merge(accepted.headers);
    co_return response;
  }

  /// Closing with a body unread would reset the connection, and the sender might never see the answer.
  awaitable<void> linger() {
    connection_.abort_after(kClosingTime);
    std::string ignored(64 << 10, '\0');
    const asio::mutable_buffer into(ignored.data(), ignored.size());
    for (;;) co_await connection_.socket.next_layer().async_read_some(into, use_awaitable);
  }

  static http::response<http::string_body> reply_to(const RequestParser::value_type& request, HttpResponse response,
                                                    bool keep_alive) {
    http::response<http::string_body> reply(static_cast<http::status>(response.status), request.version());
    for (const auto& [name, value] : response.headers) reply.set(name, value);
    reply.body() = std::move(response.body);
    reply.keep_alive(keep_alive);
    reply.prepare_payload();
    if (request.method() == http::verb::head) reply.body().clear();
    return reply;
  }

  Connection& connection_;
  Harbour& harbour_;
  bool on_errand_ = false;  // It is then the connection's last request.
};

}  // namespace

awaitable<void> speak_http(std::shared_ptr<Connection> connection) {
  HttpSession session(*connection);
  try {
    co_await session.answer_requests();
  } catch (const std::exception&) {  // However a connection breaks, it just ends.
  }
  connection->abort();
}

}  // namespace diecast::net
