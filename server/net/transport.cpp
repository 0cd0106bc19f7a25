#include "server/net/transport.h"

#include <netinet/tcp.h>

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>
#include <deque>
#include <list>
#include <thread>

#include "layout/error.h"
#include "server/base/arguments.h"
#include "server/net/beast_headers.h"
#include "server/net/socket.h"

namespace diecast {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using asio::awaitable;
using asio::use_awaitable;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;
using RequestParser = http::request_parser<http::buffer_body>;
using namespace std::chrono_literals;

constexpr size_t kMaxStrangerBytes = 4 << 10;  // In a request's body or a first message.
constexpr size_t kMaxMessageBytes = 256 << 10;
constexpr size_t kMaxUnreadBytes = 32 << 20;
constexpr size_t kMaxUnreadBytesOfAll = 256 << 20;
constexpr size_t kMaxUnreadMessages = 4096;
constexpr size_t kMaxMessagesPerSecond = 3000;
constexpr auto kClosingTime = 2s;
constexpr int kGoingAway = 1001;
constexpr size_t kWorkerThreads = 4;
constexpr size_t kMaxErrands = 64;
constexpr size_t kErrandPartBytes = 256 << 10;
constexpr auto kErrandAnswerTime = 120s;

class Connection;

/// What all connections share. The lists belong to the network thread, and hold the oldest first.
struct Harbour {
  TransportOptions options;
  std::optional<TlsContext> tls;
  Service* service = nullptr;
  std::list<Connection*> strangers;
  std::list<Connection*> viewers;
  size_t unread_bytes = 0;
  std::atomic<size_t> errands = 0;
  asio::io_context io{1};
  asio::thread_pool workers{kWorkerThreads};
  asio::thread_pool leavers{kWorkerThreads};  ///< Ending a conversation waits for the picture in hand.
};

awaitable<void> call(std::function<void()> job) {
  job();
  co_return;
}

awaitable<void> sleep_until(asio::steady_timer& timer, Clock::time_point time) {
  error_code cancelled;
  auto token = asio::redirect_error(use_awaitable, cancelled);
  timer.expires_at(time);
  co_await timer.async_wait(token);
}

class Connection final : public Peer, public std::enable_shared_from_this<Connection> {
public:
  Connection(Harbour& harbour, tcp::socket tcp)
      : harbour_(harbour), websocket_(std::move(tcp)), deadline_(harbour.io), news_(harbour.io), pause_(harbour.io) {}

  static awaitable<void> run(std::shared_ptr<Connection> self) {
    try {
      co_await self->answer_requests();
    } catch (const std::exception&) {  // However a connection breaks, it just ends.
    }
    self->abort();
    if (self->on_errand_) --self->harbour_.errands;
    const std::function<void()> end_conversation = [&self] { self->conversation_.reset(); };
    co_await asio::co_spawn(self->harbour_.leavers, call(end_conversation), use_awaitable);
  }

  void send_control(std::string message) override { post(control_, {std::move(message)}); }
  void send_picture(std::string message, uint32_t id) override { post(pictures_, {std::move(message), id}); }

  void probe() override {
    asio::post(harbour_.io, [self = shared_from_this()] {
      self->probe_wanted_ = true;
      self->news_.cancel();
    });
  }

  void close(const Refusal& refusal) override {
    asio::post(harbour_.io, [self = shared_from_this(), refusal] { self->begin_closing(refusal); });
  }

  void abort() {
    ended_ = true;
    harbour_.strangers.remove(this);
    harbour_.viewers.remove(this);
    forget(control_);
    forget(pictures_);
    error_code ignored;
    std::ignore = socket().next_layer().close(ignored);
    deadline_.cancel();
    news_.cancel();
    pause_.cancel();
    // In Beast, a close that is being written and a read that meets a close or a bad frame each wait for the other, and
    // closing the socket wakes neither. Steps that are already due run first, since they may yet lead to that.
    if (!refusal_) return;
    asio::post(harbour_.io, [self = shared_from_this()] {
      self->give_up_closing_.emit(asio::cancellation_type::terminal);
      self->give_up_reading_.emit(asio::cancellation_type::terminal);
    });
  }

private:
  struct Outgoing {
    std::string message;
    uint32_t picture_id = 0;
  };

  Socket& socket() { return websocket_.next_layer(); }

  awaitable<void> off_thread(const std::function<void()>& job) {
    return asio::co_spawn(harbour_.workers, call(job), use_awaitable);
  }

  void abort_after(Clock::duration time) {
    if (ended_) return;
    deadline_.expires_after(time);
    deadline_.async_wait([self = shared_from_this()](error_code cancelled) {
      if (!cancelled) self->abort();
    });
  }

  void tune_socket() {
    socket().next_layer().set_option(tcp::no_delay(true));
    // Or the kernel takes megabytes for a stalled reader, and nothing can overtake them.
    const int unsent_bytes = 16384;
    setsockopt(socket().next_layer().native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &unsent_bytes,
               sizeof unsent_bytes);
  }

  /// False if the client speaks plain HTTP, as it does when someone types the address without its scheme.
  awaitable<bool> start_tls(TlsContext& context) {
    constexpr char kHandshakeRecord = 0x16;
    char first = 0;
    const asio::mutable_buffer into(&first, 1);
    co_await socket().next_layer().async_receive(into, tcp::socket::message_peek, use_awaitable);
    if (first != kHandshakeRecord) co_return false;
    co_await socket().async_start_tls(context, use_awaitable);
    co_return true;
  }

  awaitable<void> answer_requests() {
    const auto last_request = Clock::now() + harbour_.options.stranger_patience;
    abort_after(harbour_.options.stranger_patience);
    tune_socket();
    bool right_scheme = true;
    if (harbour_.tls) right_scheme = co_await start_tls(*harbour_.tls);

    for (bool keep_alive = true; keep_alive; abort_after(harbour_.options.stranger_patience)) {
      RequestParser parser;
      parser.body_limit(std::numeric_limits<uint64_t>::max());
      parser.header_limit(32 << 10);  // Other sites on localhost share their cookies with us.
      co_await http::async_read_header(socket(), buffer_, parser, use_awaitable);
      const RequestParser::value_type& message = parser.get();
      HttpRequest request{std::string(message.method_string()), std::string(message.target()), headers_of(message)};
      request.address = socket().next_layer().remote_endpoint().address().to_string();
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
        co_await off_thread(respond);
      }
      if (response.status == 101) {
        co_await converse(message, request);
        co_return;
      }
      std::shared_ptr<const Errand> errand = response.errand;
      if (errand) response = co_await run_errand(parser, std::move(request.body), std::move(response));
      // A long answer waits for its reader, and counts against their limits meanwhile.
      if (response.body.size() <= kMaxStrangerBytes) errand.reset();
      keep_alive = parser.is_done() && !on_errand_ && message.keep_alive() && Clock::now() < last_request;
      http::response<http::string_body> reply = reply_to(message, std::move(response), keep_alive);
      co_await http::async_write(socket(), reply, use_awaitable);
      if (!parser.is_done()) co_await linger();
    }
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
      co_await http::async_write(socket(), go_ahead, use_awaitable);
    }
    std::string part(most_bytes, '\0');
    parser.get().body().data = part.data();
    parser.get().body().size = part.size();
    buffer_.reserve(std::min<size_t>(most_bytes, 64 << 10));  // Or Beast reads 512 bytes at a time.
    error_code error;
    auto token = asio::redirect_error(use_awaitable, error);
    co_await http::async_read(socket(), buffer_, parser, token);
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
      harbour_.strangers.remove(this);
      asio::thread_pool own_thread(1);
      std::optional<HttpResponse> outcome;
      const std::function<void()> take = [&] { outcome = errand.take(part); };
      const std::function<void()> finish = [&] { outcome = errand.finish(); };
      for (uint64_t bytes = 0; !outcome;) {
        deadline_.cancel();
        if (part.empty() && parser.is_done()) {
          co_await asio::co_spawn(own_thread, call(finish), use_awaitable);
        } else if (part.empty()) {
          abort_after(harbour_.options.viewer_patience);
          part = co_await read_body(parser, kErrandPartBytes);
        } else if ((bytes += part.size()) > errand.max_body_bytes) {
          outcome = too_large(errand.max_body_bytes);
        } else {
          if (errand.take) co_await asio::co_spawn(own_thread, call(take), use_awaitable);
          part.clear();
        }
      }
      response = std::move(*outcome);
      abort_after(kErrandAnswerTime);
    }
    response.headers.merge(accepted.headers);
    co_return response;
  }

  /// Closing with a body unread would reset the connection, and the sender might never see the answer.
  awaitable<void> linger() {
    abort_after(kClosingTime);
    std::string ignored(64 << 10, '\0');
    const asio::mutable_buffer into(ignored.data(), ignored.size());
    for (;;) co_await socket().next_layer().async_read_some(into, use_awaitable);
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

  awaitable<void> converse(const RequestParser::value_type& upgrade, const HttpRequest& request) {
    websocket_.set_option(
        websocket::stream_base::timeout{harbour_.options.stranger_patience, harbour_.options.viewer_patience, true});
    websocket_.auto_fragment(false);
    websocket_.binary(true);
    websocket_.read_message_max(kMaxStrangerBytes);
    websocket_.control_callback([this](websocket::frame_type kind, boost::beast::string_view payload) {
      if (kind == websocket::frame_type::pong && !ended_) on_pong(payload);
    });
    co_await websocket_.async_accept(upgrade, use_awaitable);
    conversation_ = harbour_.service->converse(request, shared_from_this());
    asio::co_spawn(harbour_.io, write_messages(shared_from_this()), asio::detached);

    bool first = true;
    const std::function<void()> deliver = [this] {
      conversation_->on_message({static_cast<const char*>(buffer_.data().data()), buffer_.size()});
    };
    auto reading = asio::bind_cancellation_slot(give_up_reading_.slot(), use_awaitable);
    while (!ended_) {
      buffer_.clear();
      co_await websocket_.async_read(buffer_, reading);
      try {
        if (!refusal_ && first) co_await off_thread(deliver);
        if (!refusal_ && !first) deliver();
      } catch (const Refusal& refusal) {
        begin_closing(refusal);
      }
      if (std::exchange(first, false) && !refusal_ && !ended_) admit();
      if (flooding()) co_await sleep_until(pause_, second_ends_);
    }
  }

  [[nodiscard]] std::string probe_name() const { return "probe " + std::to_string(probes_); }

  /// Beast's own pings are empty.
  void on_pong(std::string_view payload) {
    if (const auto id = parse_number<uint32_t>(payload)) conversation_->on_delivered(*id);
    if (payload == probe_name()) {
      conversation_->on_round_trip(std::chrono::duration<double>(Clock::now() - probe_sent_).count());
    }
  }

  void admit() {
    harbour_.strangers.remove(this);
    harbour_.viewers.push_back(this);
    deadline_.cancel();
    websocket_.read_message_max(kMaxMessageBytes);
  }

  bool flooding() {
    if (Clock::now() >= second_ends_) {
      second_ends_ = Clock::now() + 1s;
      messages_this_second_ = bytes_this_second_ = 0;
    }
    ++messages_this_second_;
    bytes_this_second_ += buffer_.size();
    return !ended_ && (messages_this_second_ > kMaxMessagesPerSecond ||
                       bytes_this_second_ > conversation_->max_bytes_per_second());
  }

  void post(std::deque<Outgoing>& queue, Outgoing outgoing) {
    asio::post(harbour_.io, [self = shared_from_this(), &queue, outgoing = std::move(outgoing)]() mutable {
      self->enqueue(queue, std::move(outgoing));
    });
  }

  void enqueue(std::deque<Outgoing>& queue, Outgoing outgoing) {
    if (ended_ || refusal_) return;
    unread_bytes_ += outgoing.message.size();
    harbour_.unread_bytes += outgoing.message.size();
    queue.push_back(std::move(outgoing));
    if (unread_bytes_ > kMaxUnreadBytes || control_.size() + pictures_.size() > kMaxUnreadMessages) abort();
    if (harbour_.unread_bytes > kMaxUnreadBytesOfAll && !harbour_.viewers.empty()) {
      std::ranges::max(harbour_.viewers, {}, &Connection::unread_bytes_)->abort();
    }
    news_.cancel();
  }

  Outgoing dequeue(std::deque<Outgoing>& queue) {
    Outgoing next = std::move(queue.front());
    queue.pop_front();
    unread_bytes_ -= next.message.size();
    harbour_.unread_bytes -= next.message.size();
    return next;
  }

  void forget(std::deque<Outgoing>& queue) {
    while (!queue.empty()) dequeue(queue);
  }

  void begin_closing(const Refusal& refusal) {
    if (refusal_) return;
    refusal_ = refusal;
    forget(pictures_);
    abort_after(kClosingTime);
    news_.cancel();
    pause_.cancel();
  }

  static awaitable<void> write_messages(std::shared_ptr<Connection> self) {
    while (!self->ended_) {
      std::deque<Outgoing>& queue = self->control_.empty() ? self->pictures_ : self->control_;
      if (std::exchange(self->probe_wanted_, false)) {
        ++self->probes_;
        const websocket::ping_data payload(self->probe_name());
        self->probe_sent_ = Clock::now();
        co_await self->websocket_.async_ping(payload, use_awaitable);
      } else if (!queue.empty()) {
        const Outgoing next = self->dequeue(queue);
        const asio::const_buffer bytes(next.message.data(), next.message.size());
        const websocket::ping_data payload(std::to_string(next.picture_id));
        co_await self->websocket_.async_write(bytes, use_awaitable);
        if (next.picture_id != 0) co_await self->websocket_.async_ping(payload, use_awaitable);
      } else if (self->refusal_) {
        const websocket::close_reason reason(static_cast<websocket::close_code>(self->refusal_->code),
                                             boost::beast::string_view(self->refusal_->what()).substr(0, 120));
        auto closing = asio::bind_cancellation_slot(self->give_up_closing_.slot(), use_awaitable);
        co_await self->websocket_.async_close(reason, closing);
        co_return;
      } else {
        co_await sleep_until(self->news_, Clock::time_point::max());
      }
    }
  }

  Harbour& harbour_;
  asio::cancellation_signal give_up_reading_;
  asio::cancellation_signal give_up_closing_;
  websocket::stream<Socket, /*deflateSupported=*/false> websocket_;  // Safari breaks on permessage-deflate.
  boost::beast::flat_buffer buffer_;
  asio::steady_timer deadline_;
  asio::steady_timer news_;  // Cancelled to wake the writer.
  asio::steady_timer pause_;
  std::unique_ptr<Conversation> conversation_;
  std::deque<Outgoing> control_;
  std::deque<Outgoing> pictures_;
  size_t unread_bytes_ = 0;
  bool probe_wanted_ = false;
  uint64_t probes_ = 0;
  Clock::time_point probe_sent_;
  Clock::time_point second_ends_;
  size_t messages_this_second_ = 0;
  size_t bytes_this_second_ = 0;
  std::optional<Refusal> refusal_;
  bool on_errand_ = false;  // It is then the connection's last request.
  bool ended_ = false;
};

awaitable<void> accept_connections(Harbour& harbour, tcp::acceptor& acceptor) {
  asio::steady_timer timer(harbour.io);
  while (acceptor.is_open()) {
    error_code error;
    auto token = asio::redirect_error(use_awaitable, error);
    tcp::socket socket(harbour.io);
    co_await acceptor.async_accept(socket, token);
    if (!acceptor.is_open()) break;
    if (error) {  // Out of file descriptors, most likely.
      co_await sleep_until(timer, Clock::now() + 50ms);
      continue;
    }
    if (harbour.strangers.size() >= harbour.options.max_strangers) harbour.strangers.front()->abort();
    auto connection = std::make_shared<Connection>(harbour, std::move(socket));
    harbour.strangers.push_back(connection.get());
    asio::co_spawn(harbour.io, Connection::run(connection), asio::detached);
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
  try {
    state_->acceptor = tcp::acceptor(state_->harbour.io, {asio::ip::make_address(options.address), options.port});
  } catch (const boost::system::system_error& error) {
    const std::string where = "port " + std::to_string(options.port) + " of " + options.address;
    throw InputError(error.code() == asio::error::address_in_use
                         ? where + " is taken by another program; choose another with --listen HOST:PORT"
                         : "cannot listen on " + where + ": " + error.code().message());
  }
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
    for (Connection* viewer : state->harbour.viewers) viewer->close({kGoingAway, "The server has stopped."});
  });
}

}  // namespace diecast
