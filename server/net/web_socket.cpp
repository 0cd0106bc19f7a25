#include "server/net/web_socket.h"

#include <algorithm>
#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/websocket.hpp>
#include <deque>
#include <string>

#include "server/base/arguments.h"

namespace diecast::net {
namespace {

namespace websocket = boost::beast::websocket;
using asio::awaitable;
using asio::use_awaitable;
using namespace std::chrono_literals;

constexpr size_t kMaxMessageBytes = 256 << 10;
constexpr size_t kMaxUnreadBytes = 32 << 20;
constexpr size_t kMaxUnreadBytesOfAll = 256 << 20;
constexpr size_t kMaxUnreadMessages = 4096;
constexpr size_t kMaxMessagesPerSecond = 3000;

}  // namespace

class WebSocket final : public Peer, public std::enable_shared_from_this<WebSocket> {
public:
  explicit WebSocket(std::shared_ptr<Connection> connection)
      : owned_(std::move(connection)),
        connection_(*owned_),
        harbour_(connection_.harbour),
        websocket_(connection_.socket),
        news_(harbour_.io),
        pause_(harbour_.io) {}

  awaitable<void> run(const Upgrade& upgrade, const HttpRequest& request) {
    connection_.on_abort = [this] { on_abort(); };
    try {
      co_await converse(upgrade, request);
    } catch (const std::exception&) {  // The conversation must be ended all the same.
    }
    connection_.abort();
    connection_.on_abort = {};
    const std::function<void()> end_conversation = [this] { conversation_.reset(); };
    co_await run_on(harbour_.leavers, end_conversation);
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

private:
  struct Outgoing {
    std::string message;
    uint32_t picture_id = 0;
  };

  void on_abort() {
    harbour_.viewers.remove(this);
    forget(control_);
    forget(pictures_);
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

  awaitable<void> converse(const Upgrade& upgrade, const HttpRequest& request) {
    websocket_.set_option(
        websocket::stream_base::timeout{harbour_.options.stranger_patience, harbour_.options.viewer_patience, true});
    websocket_.auto_fragment(false);
    websocket_.binary(true);
    websocket_.read_message_max(kMaxStrangerBytes);
    websocket_.control_callback([this](websocket::frame_type kind, boost::beast::string_view payload) {
      if (kind == websocket::frame_type::pong && !connection_.ended) on_pong(payload);
    });
    co_await websocket_.async_accept(upgrade, use_awaitable);
    conversation_ = harbour_.service->converse(request, shared_from_this());
    asio::co_spawn(harbour_.io, write_messages(shared_from_this()), asio::detached);

    bool first = true;
    const std::function<void()> deliver = [this] {
      conversation_->on_message(
          {static_cast<const char*>(connection_.buffer.data().data()), connection_.buffer.size()});
    };
    auto reading = asio::bind_cancellation_slot(give_up_reading_.slot(), use_awaitable);
    while (!connection_.ended) {
      connection_.buffer.clear();
      co_await websocket_.async_read(connection_.buffer, reading);
      try {
        if (!refusal_ && first) co_await run_on(harbour_.workers, deliver);
        if (!refusal_ && !first) deliver();
      } catch (const Refusal& refusal) {
        begin_closing(refusal);
      }
      if (std::exchange(first, false) && !refusal_ && !connection_.ended) admit();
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
    harbour_.strangers.remove(&connection_);
    harbour_.viewers.push_back(this);
    connection_.deadline.cancel();
    websocket_.read_message_max(kMaxMessageBytes);
  }

  bool flooding() {
    if (Clock::now() >= second_ends_) {
      second_ends_ = Clock::now() + 1s;
      messages_this_second_ = bytes_this_second_ = 0;
    }
    ++messages_this_second_;
    bytes_this_second_ += connection_.buffer.size();
    return !connection_.ended && (messages_this_second_ > kMaxMessagesPerSecond ||
                                  bytes_this_second_ > conversation_->max_bytes_per_second());
  }

  void post(std::deque<Outgoing>& queue, Outgoing outgoing) {
    asio::post(harbour_.io, [self = shared_from_this(), &queue, outgoing = std::move(outgoing)]() mutable {
      self->enqueue(queue, std::move(outgoing));
    });
  }

  void enqueue(std::deque<Outgoing>& queue, Outgoing outgoing) {
    if (connection_.ended || refusal_) return;
    unread_bytes_ += outgoing.message.size();
    harbour_.unread_bytes += outgoing.message.size();
    queue.push_back(std::move(outgoing));
    if (unread_bytes_ > kMaxUnreadBytes || control_.size() + pictures_.size() > kMaxUnreadMessages) connection_.abort();
    if (harbour_.unread_bytes > kMaxUnreadBytesOfAll && !harbour_.viewers.empty()) {
      std::ranges::max(harbour_.viewers, {}, &WebSocket::unread_bytes_)->connection_.abort();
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
    connection_.abort_after(kClosingTime);
    news_.cancel();
    pause_.cancel();
  }

  static awaitable<void> write_messages(std::shared_ptr<WebSocket> self) {
    while (!self->connection_.ended) {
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

  const std::shared_ptr<Connection> owned_;
  Connection& connection_;
  Harbour& harbour_;
  asio::cancellation_signal give_up_reading_;
  asio::cancellation_signal give_up_closing_;
  websocket::stream<Socket&, /*deflateSupported=*/false> websocket_;  // Safari breaks on permessage-deflate.
  asio::steady_timer news_;                                           // Cancelled to wake the writer.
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
};

awaitable<void> speak_web_socket(std::shared_ptr<Connection> connection, const Upgrade& upgrade,
                                 const HttpRequest& request) {
  const auto socket = std::make_shared<WebSocket>(std::move(connection));
  co_await socket->run(upgrade, request);
}

void close_viewers(Harbour& harbour, const Refusal& refusal) {
  for (WebSocket* viewer : harbour.viewers) viewer->close(refusal);
}

}  // namespace diecast::net
