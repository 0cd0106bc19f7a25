#include "tests/server/harness.h"

#include <spdlog/spdlog.h>
#include <webp/decode.h>

#include "layout/demo/demo_chip.h"

namespace diecast {
namespace {

constexpr int64_t kSquarePx = 128;

/// Made before any thread starts, as in the program: ThreadSanitizer cannot see how spdlog guards its first use.
[[maybe_unused]] const spdlog::logger* const first_logger = spdlog::default_logger_raw();

}  // namespace

const Chip& test_chip() {
  static const std::unique_ptr<const Chip> chip = make_chip(make_demo_chip(0.01));
  return *chip;
}

std::unique_ptr<Chip> make_chip(Layout layout, const std::string& name) {
  auto chip = std::make_unique<Chip>();
  chip->name = name;
  chip->layout = std::move(layout);
  chip->top = chip->layout.top_cells.at(0);
  chip->sheet = choose_style_sheet(chip->layout, {});
  chip->technology = choose_technology(chip->layout, chip->sheet, {}, chip->technology_files);
  chip->renderer = std::make_unique<Renderer>(chip->layout, Device({.choice = DeviceChoice::kCpu}));
  return chip;
}

Camera test_camera(uint32_t sequence, int64_t dx_px, int64_t dy_px, bool moving) {
  const Framing whole = frame_window(0, test_chip().whole_window_dbu(), 1200, 1200);
  return {sequence,
          {static_cast<float>(whole.view.dbu_per_px)},
          {whole.region.world_x_px + 401 + dx_px, whole.region.world_y_px + 451 + dy_px, 331, 203},
          moving};
}

const EncoderRow& x264_row() {
  return *std::ranges::find(encoder_table(), "x264", &EncoderRow::name);
}

std::shared_future<std::vector<EncoderRow>> only_x264() {
  return std::async(std::launch::deferred, [] { return std::vector{x264_row()}; });
}

std::optional<CallError::Kind> failure_of(ViewerClient& client, uint32_t call_id, std::string* complaint) {
  try {
    client.await_answer(call_id);
    return std::nullopt;
  } catch (const CallError& error) {
    if (complaint != nullptr) *complaint = error.what();
    return error.kind;
  }
}

bool eventually(const std::function<bool()>& condition) {
  for (const double end_s = now_s() + kPatienceS; now_s() < end_s;) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

TestServer::TestServer(Options options, std::vector<EncoderRow> encoders) : LocalServer(std::move(options)) {
  lobby.open(test_chip(), std::move(encoders));
}

TestServer::TestServer(Options options, const Chip& chip) : LocalServer(std::move(options)) {
  lobby.open(chip, {x264_row()});
}

TestViewer::TestViewer(LocalServer& server, Role role, const Scope& scope)
    : ViewerClient(server.endpoint, server.layout_id(), server.credential_for(role, scope)) {}

TestViewer::TestViewer(LocalServer& server, bool h264)
    : ViewerClient(server.endpoint, server.layout_id(), server.credential, h264) {}

TestViewer::TestViewer(const Endpoint& endpoint, const std::string& layout_id, const std::string& credential)
    : ViewerClient(endpoint, layout_id, credential) {}

wire::ServerMessage TestViewer::until(const std::function<bool(const wire::ServerMessage&)>& wanted) {
  for (const double end_s = now_s() + kPatienceS; auto message = receive(end_s);) {
    handle(*message);
    if (wanted(*message)) return *message;
  }
  throw std::runtime_error(socket.closure() ? "closed: " + socket.closure()->reason : "the message never came");
}

wire::ServerMessage TestViewer::until(wire::ServerMessage::BodyCase kind) {
  return until([&](const wire::ServerMessage& message) { return message.body_case() == kind; });
}

void TestViewer::settle(const Camera& camera) {
  look(camera);
  until([&](const wire::ServerMessage& message) {
    return message.has_complete() && message.complete().camera_sequence() == camera.sequence;
  });
}

int TestViewer::messages_before_pong() {
  wire::ClientMessage ping;
  ping.mutable_ping()->set_client_time_ms(1.5);
  send(ping);
  const int before = messages;
  EXPECT_EQ(until(wire::ServerMessage::kPong).pong().client_time_ms(), 1.5);
  return messages - before - 1;
}

WebSocketClient::Closure TestViewer::closure() {
  for (const double end_s = now_s() + kPatienceS; auto message = receive(end_s);) handle(*message);
  return socket.closure().value();
}

void TestViewer::handle(const wire::ServerMessage& message) {
  ++messages;
  if (message.has_frame()) {
    frames.push_back(message.frame());
    if (!message.frame().h264().empty()) decoded = decoder_.decode(message.frame().h264());
  }
  if (message.has_piece() && message.piece().backdrop()) backdrops.push_back(message.piece());
  if (message.has_piece() && !message.piece().backdrop()) keep(message.piece());
  if (acknowledges) acknowledge(message);
}

void TestViewer::keep(const wire::Piece& piece) {
  ++pieces_received;
  std::erase_if(pieces, [&](const auto& entry) {
    const auto& [square, held] = entry;
    return from_wire(held.grid()) != from_wire(piece.grid()) || held.generation() != piece.generation() ||
           from_wire(piece.keep()).meet({square.first, square.second, kSquarePx, kSquarePx}).area() == 0;
  });
  const PixelRect rect = from_wire(piece.rect());
  pieces[{round_down(rect.x, kSquarePx), round_down(rect.y, kSquarePx)}] = piece;
}

std::vector<uint8_t> TestViewer::lossless_pixels(const Camera& camera) const {
  const PixelRect& viewport = camera.viewport;
  std::vector<uint8_t> pixels(viewport.area() * 4);
  for (const auto& [square, piece] : pieces) {
    const PixelRect rect = from_wire(piece.rect());
    std::vector<uint8_t> image(rect.area() * 4);
    WebPDecodeRGBAInto(reinterpret_cast<const uint8_t*>(piece.image().data()), piece.image().size(), image.data(),
                       image.size(), static_cast<int>(rect.width * 4));
    const PixelRect part = rect.meet(viewport);
    for (int64_t y = part.y; y < part.bottom() && part.width > 0; ++y) {
      std::copy_n(&image[((y - rect.y) * rect.width + part.x - rect.x) * 4], part.width * 4,
                  &pixels[((y - viewport.y) * viewport.width + part.x - viewport.x) * 4]);
    }
  }
  return pixels;
}

std::vector<uint8_t> settled_pixels(const Camera& camera, const Style& style) {
  const PixelRect& viewport = camera.viewport;
  const Region region{viewport.x, viewport.y, static_cast<uint32_t>(viewport.width),
                      static_cast<uint32_t>(viewport.height)};
  const auto canvas = test_chip().renderer->make_canvas(region.width_px, region.height_px, PixelFormat::kRgbx);
  canvas->draw({*test_chip().top, camera.grid.dbu_per_px, camera.grid.orientation}, style, Quality::kSettled,
               {&region, 1});
  std::vector<uint8_t> pixels;
  for (uint32_t y = 0; y < region.height_px; ++y) {
    const auto row = canvas->pixels().subspan(y * canvas->stride_bytes(), viewport.width * 4);
    pixels.insert(pixels.end(), row.begin(), row.end());
  }
  return pixels;
}

}  // namespace diecast
