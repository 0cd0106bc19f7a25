#include <future>

#include "server/net/transport.h"
#include "tests/server/harness.h"
#include "tests/support/loopback.h"

namespace diecast {
namespace {

using namespace std::chrono_literals;

/// Lets a test stall the threads of a transport, to choose the order in which things meet there.
struct Stalling : testing::Test, Service {
  struct Talk final : Conversation {
    Talk(Stalling& test, std::shared_ptr<Peer> peer) : test(test), peer(std::move(peer)) {}
    ~Talk() override { ++test.ended; }

    void on_message(std::string_view bytes) override {
      if (bytes == "stall") test.stall();
      if (bytes == "echo") peer->send_control("echo");
    }
    void on_round_trip(double /*seconds*/) override {}
    void on_delivered(uint32_t /*id*/) override {}
    [[nodiscard]] size_t max_bytes_per_second() const override { return 1 << 20; }

    Stalling& test;
    std::shared_ptr<Peer> peer;
  };

  Stalling() { transport->serve(*this); }

  HttpResponse respond(const HttpRequest& request) override {
    if (request.target == "/stall") stall();
    return {request.target == "/socket" ? 101U : 200U};
  }
  [[nodiscard]] bool is_quick(const HttpRequest& request) const override { return request.target == "/quick"; }
  std::unique_ptr<Conversation> converse(const HttpRequest& /*request*/, std::shared_ptr<Peer> peer) override {
    if (first_peer.expired()) first_peer = peer;
    return std::make_unique<Talk>(*this, std::move(peer));
  }

  void stall() {
    const int number = ++stalls;
    EXPECT_TRUE(eventually([&] { return released >= number; }));
  }

  static void send(WebSocketClient& client, std::string message) {
    client.send(std::move(message));
    client.flush(std::chrono::steady_clock::now() + 100ms);
  }

  /// One whose next message is handled on the network thread.
  std::unique_ptr<WebSocketClient> greeted_client() {
    auto client = std::make_unique<WebSocketClient>(endpoint, "/socket");
    for (int message = 0; message < 2; ++message) {
      send(*client, "echo");
      EXPECT_EQ(client->receive(time_point_at(now_s() + kPatienceS)), "echo");
    }
    return client;
  }

  std::atomic<int> stalls = 0;
  std::atomic<int> released = 0;
  std::atomic<int> ended = 0;
  std::weak_ptr<Peer> first_peer;
  std::unique_ptr<Transport> transport = std::make_unique<Transport>(TransportOptions());
  const Endpoint endpoint{transport->port()};
};

TEST_F(Stalling, AQuickRequestIsAnsweredWhileEveryWorkerIsStuck) {
  std::vector<std::future<HttpResponse>> stuck;
  while (stuck.size() < 8)
    stuck.push_back(std::async(std::launch::async, fetch, endpoint, HttpRequest{"GET", "/stall"}));
  EXPECT_TRUE(eventually([&] { return stalls >= 4; }));
  EXPECT_EQ(fetch(endpoint, {"GET", "/quick"}).status, 200);
  released = 8;
}

TEST_F(Stalling, AConnectionEndsEvenIfAFatalFrameComesJustAsItIsBeingClosed) {
  const RawConnection victim(endpoint.port);
  victim.send(
      "GET /socket HTTP/1.1\r\nHost: a\r\nConnection: upgrade\r\nUpgrade: websocket\r\n"
      "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n");
  ASSERT_EQ(victim.status(), 101);
  const auto first = greeted_client();
  const auto second = greeted_client();
  send(*first, "stall");
  ASSERT_TRUE(eventually([&] { return stalls == 1; }));
  first_peer.lock()->close({4000, "Goodbye."});
  send(*second, "stall");
  released = 1;
  // The close frame is now about to be written, and this will be read before that is known to be done.
  ASSERT_TRUE(eventually([&] { return stalls == 2; }));
  victim.send("\x83\x80mask");  // No frame has the type 3.
  released = 2;
  if (!eventually([&] { return ended > 0; })) {
    std::ignore = transport.release();  // It would wait for ever.
    FAIL() << "the conversation never ended";
  }
}

}  // namespace
}  // namespace diecast
