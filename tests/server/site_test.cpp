#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <sys/socket.h>

#include "tests/server/guests.h"

namespace diecast {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

/// A connection on which a test spells out HTTP itself.
class RawConnection {
public:
  explicit RawConnection(uint16_t port) : descriptor_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const timeval patience{static_cast<time_t>(kPatienceS)};
    setsockopt(descriptor_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(descriptor_, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  }
  ~RawConnection() { close(descriptor_); }

  void write(std::string_view bytes) const { send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL); }

  /// Up to and including `end`, or all that comes.
  [[nodiscard]] std::string read(std::string_view end = "the end") const {
    std::string text;
    for (char byte = 0; !text.ends_with(end) && recv(descriptor_, &byte, 1, 0) == 1;) text += byte;
    return text;
  }

private:
  int descriptor_;
};

struct Errands : testing::Test {
  static constexpr size_t kMaxBytes = 1 << 20;

  Errands() {
    const auto echo = [this](const HttpRequest& request, const Applicant& /*applicant*/) {
      if (!request.parameter("refuse").empty()) throw HttpError(403, request.parameter("refuse"));
      const auto body = std::make_shared<std::string>();
      last_body = body;
      ++started;
      const auto take = [body](std::string_view part) -> std::optional<HttpResponse> {
        if (part.starts_with("bad")) throw HttpError(400, "It is bad.");
        body->append(part);
        return std::nullopt;
      };
      return errand_response({kMaxBytes, take, [body] { return text_response(200, *body); }});
    };
    site.add({"PUT", "/echo", echo, true});
    site.add(
        {"PUT", "/small", [](const HttpRequest& request, const auto&) { return text_response(200, request.body); }});
    transport.serve(site);
  }

  [[nodiscard]] HttpResponse put(const std::string& target, const std::string& body) const {
    return fetch({transport.port()}, {"PUT", target, {}, body});
  }

  std::weak_ptr<std::string> last_body;
  std::atomic<int> started = 0;
  LocalServer server{{}};
  Site site{server.access, server.catalogue, server.rooms, {}};
  Transport transport{TransportOptions()};
};

TEST_F(Errands, GetAWholeBodyOfAnySizeUpToTheirLimit) {
  for (const size_t bytes : {size_t{0}, size_t{4096}, size_t{4097}, kMaxBytes}) {
    std::string body(bytes, '\0');
    for (size_t i = 0; i < bytes; ++i) body[i] = static_cast<char>(i % 251);
    const HttpResponse response = put("/echo", body);
    EXPECT_TRUE(response.body == body) << bytes;
    EXPECT_EQ(response.headers.at("cache-control"), "no-store");
  }
  EXPECT_EQ(put("/echo", std::string(kMaxBytes + 1, 'x')).status, 413);
  EXPECT_EQ(put("/echo", "bad" + std::string(kMaxBytes / 2, 'x')).body, "It is bad.");
  EXPECT_EQ(put("/echo?refuse=not+%C3%BCou", std::string(kMaxBytes, 'x')).body, "not \xC3\xBCou");
  EXPECT_EQ(put("/echo?refuse=%zz", "").status, 400);
  EXPECT_EQ(put("/small", std::string(4097, 'x')).status, 413);
}

TEST_F(Errands, ChunkedBodiesAreTakenLikeOthers) {
  const auto answer_to = [&](const std::string& path, size_t chunks) {
    const RawConnection connection(transport.port());
    connection.write("PUT " + path + " HTTP/1.1\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n");
    for (size_t i = 0; i < chunks; ++i) connection.write("400\r\n" + std::string(1024, 'x') + "\r\n");
    connection.write("0\r\n\r\n");
    return connection.read("\r\n\r\n");
  };
  EXPECT_THAT(answer_to("/small", 2), HasSubstr("Content-Length: 2048\r"));
  EXPECT_THAT(answer_to("/small", 5), StartsWith("HTTP/1.1 413"));
  EXPECT_THAT(answer_to("/echo", 300), HasSubstr("Content-Length: 307200\r"));
  EXPECT_THAT(answer_to("/echo", 1025), StartsWith("HTTP/1.1 413"));
}

TEST_F(Errands, ASenderWhoAsksFirstIsRefusedBeforeSendingOrToldToGoOn) {
  const std::string rest = " HTTP/1.1\r\nContent-Length: 5000\r\nExpect: 100-continue\r\n\r\n";
  const RawConnection refused(transport.port());
  refused.write("PUT /echo?refuse=no" + rest);
  EXPECT_THAT(refused.read("\r\n"), StartsWith("HTTP/1.1 403"));

  const RawConnection welcome(transport.port());
  welcome.write("PUT /echo" + rest);
  EXPECT_THAT(welcome.read("\r\n\r\n"), StartsWith("HTTP/1.1 100"));
  transport.shut_down();
  welcome.write(std::string(5000, 'x'));
  EXPECT_THAT(welcome.read(), testing::EndsWith("\r\n\r\n" + std::string(5000, 'x')));
}

TEST_F(Errands, AreDroppedWhenTheirConnectionBreaks) {
  {
    const RawConnection connection(transport.port());
    connection.write("PUT /echo HTTP/1.1\r\nContent-Length: 5000\r\n\r\nhalf");
    ASSERT_TRUE(eventually([&] { return started == 1 && transport.errands() == 1; }));
  }
  EXPECT_TRUE(eventually([&] { return transport.errands() == 0 && last_body.expired(); }));
}

TEST(PublicAddress, ItsPrefixMayBeKeptOrTakenOffAndItIsTheOnlyOrigin) {
  const std::array assets = {WebAsset{"/index.html", "text/html", "the page"}};
  const LocalServer server({.assets = assets, .public_url = "https://chips.example/team"});
  for (const char* path : {"/", "/team/"}) EXPECT_EQ(get(server, path).body, "the page");
  for (const char* path : {"/healthz", "/team/healthz"}) EXPECT_EQ(get(server, path).body, "ok");
  EXPECT_EQ(get(server, "/team?layout=1").headers.at("location"), "https://chips.example/team/?layout=1");
  EXPECT_EQ(get(server, "/teams/healthz").status, 404);
  EXPECT_THAT(get(server, "/").headers.at("content-security-policy"), HasSubstr("'self' wss://chips.example;"));

  EXPECT_EQ(get(server, "/team/socket", {{"origin", "https://chips.example"}}).status, 426);
  EXPECT_EQ(get(server, "/team/socket", {{"origin", "http://chips.example"}}).status, 403);
  EXPECT_EQ(get(server, "/socket", {{"origin", "https://other.example"}, {"host", "other.example"}}).status, 403);
}

}  // namespace
}  // namespace diecast
