#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <future>
#include <map>
#include <optional>

#include "server/bench/display.h"
#include "server/bench/local_server.h"
#include "server/bench/viewer_client.h"

namespace diecast {

/// How long a test waits for what should come at once. Only a failing test waits this long.
constexpr double kPatienceS = 60;

/// A small demo chip on the C++ renderer.
const Chip& test_chip();

/// `layout` on the C++ renderer, in the default style.
std::unique_ptr<Chip> make_chip(Layout layout, const std::string& name = "secret_name.gds");

/// A small viewport on a busy part of it, moved by so many pixels.
Camera test_camera(uint32_t sequence, int64_t dx_px = 0, int64_t dy_px = 0, bool moving = false);

const EncoderRow& x264_row();
/// For `Rooms::Options`.
std::shared_future<std::vector<EncoderRow>> only_x264();

/// Why a call fails, if it does. `complaint` is then given the server's words.
std::optional<CallError::Kind> failure_of(ViewerClient& client, uint32_t call_id, std::string* complaint = nullptr);
inline std::optional<CallError::Kind> failure_of(ViewerClient& client, const google::protobuf::MessageLite& request) {
  return failure_of(client, client.start_call(request));
}

/// Polls until `condition` holds. False if patience runs out.
bool eventually(const std::function<bool()>& condition);

/// A server whose lobby is open.
struct TestServer : LocalServer {
  explicit TestServer(Options options = {}, std::vector<EncoderRow> encoders = {x264_row()});
  /// `chip` must outlive the server.
  TestServer(Options options, const Chip& chip);
};

/// Does what a page does with each message, and remembers the result.
class TestViewer : public ViewerClient {
public:
  explicit TestViewer(LocalServer& server, bool h264 = true);
  /// As a new person.
  TestViewer(LocalServer& server, Role role, const Scope& scope = {});
  TestViewer(const Endpoint& endpoint, const std::string& layout_id, const std::string& credential);

  /// Handles messages until one satisfies `wanted`. Throws if none comes.
  wire::ServerMessage until(const std::function<bool(const wire::ServerMessage&)>& wanted);
  wire::ServerMessage until(wire::ServerMessage::BodyCase kind);

  /// Sends the camera, and waits until its picture is complete.
  void settle(const Camera& camera);

  /// Sends a ping, and counts the messages that come before its answer.
  int messages_before_pong();

  /// Handles messages until the connection ends.
  WebSocketClient::Closure closure();

  /// The lossless pieces under the camera, as RGBX. Pixels that none covers are 0.
  [[nodiscard]] std::vector<uint8_t> lossless_pixels(const Camera& camera) const;

  bool acknowledges = true;
  int messages = 0;
  std::vector<wire::Frame> frames;
  std::vector<wire::Piece> backdrops;
  std::map<std::pair<int64_t, int64_t>, wire::Piece> pieces;  ///< By square.
  int pieces_received = 0;
  Pixels decoded;  ///< The last H.264 frame's luma.

private:
  void handle(const wire::ServerMessage& message);
  void keep(const wire::Piece& piece);

  H264Decoder decoder_{1};  // ThreadSanitizer cannot see how libavcodec's threads take turns.
};

/// What `diecast render` draws for the camera, as RGBX.
std::vector<uint8_t> settled_pixels(const Camera& camera, const Style& style = style_of(test_chip().sheet));

}  // namespace diecast
