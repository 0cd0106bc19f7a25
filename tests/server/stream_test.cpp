// Pictures and bad conditions, through real sockets, the real encoder and a real decoder.

#include <turbojpeg.h>

#include <bitset>
#include <cmath>
#include <set>

#include "server/bench/relay.h"
#include "server/codec/sps.h"
#include "server/steering/frame_planner.h"
#include "tests/server/harness.h"

namespace diecast {
namespace {

using Kind = wire::ServerMessage;
using namespace std::string_literals;

double psnr_of_last_frame_db(const TestViewer& viewer, const Camera& camera) {
  const Luma shown = displayed_luma(viewer.decoded, window_of(viewer.frames.back()), camera);
  return psnr_db(mean_squared_error(shown, fresh_luma(test_chip(), camera)));
}

wire::ClientMessage show_message(uint32_t generation, const std::vector<bool>& row_visible) {
  wire::ClientMessage message;
  message.mutable_show()->set_generation(generation);
  message.mutable_show()->set_top_cell(*test_chip().top);
  for (const bool visible : row_visible) message.mutable_show()->add_row_visible(visible);
  return message;
}

wire::ClientMessage visibility_message(bool hidden) {
  wire::ClientMessage message;
  message.mutable_visibility()->set_hidden(hidden);
  return message;
}

/// An encoder whose quality does not depend on how the loaded machine makes the link look.
EncoderRow fine(EncoderRow row) {
  row.options.back().second += row.name == "x264" ? ":qp=12:ipratio=1:pbratio=1" : ":qpmax=12:qpmin=12";
  return row;
}

TEST(VideoStream, WrapAroundEqualsAFreshRenderExactly) {
  const Chip& chip = test_chip();
  Wishes wishes{.subject = std::make_shared<Subject>(Subject{0, *chip.top}), .max_frame_px = 1'000'000};
  FramePlanner planner;
  std::unique_ptr<Canvas> canvas;
  for (int step = 0; step < 30; ++step) {
    wishes.camera = test_camera(step, std::lround(300 * std::sin(step / 5.0)), 17 * step - 250, true);
    const FramePlan plan = planner.plan(step, wishes, {1e9, 0.001}).value();
    ASSERT_EQ(plan.change, step == 0 ? Change::kCut : Change::kPan);
    const PixelRect& rect = plan.window.rect;
    if (plan.key) canvas = chip.renderer->make_canvas(rect.width, rect.height, PixelFormat::kNv12);
    canvas->draw(view_of(*wishes.subject, plan.window.grid), style_of(chip.sheet), Quality::kMoving, plan.regions);
    planner.on_sent(plan, step, 0, 1000);
    ASSERT_TRUE(displayed_luma(pixels_of(*canvas, rect), plan.window, *wishes.camera) ==
                fresh_luma(chip, *wishes.camera))
        << step;
  }
}

class SoftwareEncoder : public testing::TestWithParam<const char*> {
protected:
  const EncoderRow& row_ = *std::ranges::find(encoder_table(), GetParam(), &EncoderRow::name);
};

INSTANTIATE_TEST_SUITE_P(Each, SoftwareEncoder, testing::Values("x264", "libx264"),
                         [](const auto& test) { return std::string(test.param); });

TEST_P(SoftwareEncoder, EachDecodedFrameOfAPanShowsItsCameraForFewBytes) {
  TestServer server({}, {fine(row_)});
  TestViewer viewer(server);
  viewer.until(Kind::kLayout);
  viewer.settle(test_camera(0));
  int wrapped = 0;
  for (int step = 1; step <= 25; ++step) {
    const Camera camera = test_camera(step, 17 * step, -5 * step);
    viewer.settle(camera);
    const wire::Frame& frame = viewer.frames.back();
    ASSERT_EQ(frame.camera_sequence(), step);
    if (from_wire(frame.grid()) != camera.grid || frame.key()) continue;  // A very busy machine looks like a slow link.
    EXPECT_GT(psnr_of_last_frame_db(viewer, camera), 42);
    EXPECT_LT(frame.h264().size(), viewer.frames[0].h264().size() / 2);
    wrapped += frame.seam_x() > 0 && frame.seam_y() > 0 ? 1 : 0;
  }
  EXPECT_GT(wrapped, 0);
}

TEST(VideoStream, AReducedFrameRespectsTheDecodersLimitAndShowsTheSamePlace) {
  TestServer server({}, {fine(x264_row())});
  TestViewer viewer(server);
  viewer.settle(test_camera(1));
  wire::ClientMessage message;
  message.mutable_decoder()->set_h264(true);
  message.mutable_decoder()->set_max_frame_px(70'000);
  viewer.send(message);
  const wire::Frame frame = viewer.until(Kind::kFrame).frame();
  EXPECT_TRUE(frame.key());
  EXPECT_LE(from_wire(frame.window()).area(), 70'000);
  const Luma shown = displayed_luma(viewer.decoded, window_of(frame), test_camera(1));
  for (const auto& [dx_px, dy_px] : {std::pair(2, 0), {-2, 0}, {0, 2}, {0, -2}}) {
    EXPECT_LT(mean_squared_error(shown, fresh_luma(test_chip(), test_camera(1))),
              mean_squared_error(shown, fresh_luma(test_chip(), test_camera(1, dx_px, dy_px))));
  }
}

TEST(VideoStream, WithoutH264APanComesAsPatchesOfWhatIsNew) {
  TestServer server;
  TestViewer viewer(server, false);
  viewer.settle(test_camera(1));
  viewer.settle(test_camera(2, 40, 0));
  EXPECT_EQ(viewer.frames.front().encoder(), "jpeg");
  const wire::Frame& frame = viewer.frames.back();
  ASSERT_GT(frame.patches_size(), 0);
  int64_t area = 0;
  const std::unique_ptr<void, decltype(&tjDestroy)> decoder(tjInitDecompress(), tjDestroy);
  for (wire::Patch patch : frame.patches()) {
    int width = 0;
    int height = 0;
    auto* bytes = reinterpret_cast<unsigned char*>(patch.mutable_jpeg()->data());
    ASSERT_EQ(tjDecompressHeader(decoder.get(), bytes, patch.jpeg().size(), &width, &height), 0);
    EXPECT_LE(patch.x() + width, frame.window().width());
    area += int64_t{width} * height;
  }
  EXPECT_LE(area, frame.key() ? from_wire(frame.window()).area() : 48 * frame.window().height());
}

TEST(Stills, TheRestingPictureEqualsARenderAndThenNothingIsSent) {
  for (const bool tls : {false, true}) {
    TestServer server({.tls = tls});
    TestViewer viewer(server);
    viewer.settle(test_camera(1));
    const std::vector<uint8_t> expected = settled_pixels(test_camera(1));
    EXPECT_GT(std::set<uint8_t>(expected.begin(), expected.end()).size(), 50);
    EXPECT_TRUE(viewer.lossless_pixels(test_camera(1)) == expected);
    EXPECT_EQ(viewer.backdrops.size(), 1);
    EXPECT_FALSE(viewer.receive(now_s() + 0.3));
    EXPECT_EQ(viewer.messages_before_pong(), 0);
  }
}

TEST(Stills, PiecesStayThroughAPan) {
  TestServer server;
  TestViewer viewer(server);
  viewer.settle(test_camera(1));
  const int first = std::exchange(viewer.pieces_received, 0);
  viewer.settle(test_camera(2, 50, 0));
  EXPECT_LT(viewer.pieces_received, first);
  EXPECT_TRUE(viewer.lossless_pixels(test_camera(2, 50, 0)) == settled_pixels(test_camera(2, 50, 0)));
}

TEST(Stills, ComeEvenIfTheClientNeverSaysThatItHasStopped) {
  TestServer server;
  TestViewer viewer(server);
  const Camera camera = test_camera(1, 0, 0, true);
  viewer.settle(camera);
  EXPECT_TRUE(viewer.lossless_pixels(camera) == settled_pixels(camera));
}

TEST(Stills, AreAbandonedWhenTheCameraMovesAndNeverDelayAPong) {
  TestServer server;
  Relay relay(server.endpoint.port, 100e3, 0.02);
  TestViewer viewer({relay.port()}, server.layout_id(), server.credential);
  Camera camera = test_camera(1, -400, -400);
  camera.viewport.width = camera.viewport.height = 2048;
  viewer.look(camera);
  viewer.until([&](const Kind&) { return viewer.pieces_received > 0; });
  viewer.messages_before_pong();
  viewer.look(test_camera(2, 0, 0, true));
  viewer.until([](const Kind& message) { return message.frame().camera_sequence() == 2; });
  EXPECT_LT(viewer.pieces_received, 16 * 16 / 2);
}

TEST(Viewers, EachHasItsOwnCameraAndLayers) {
  TestServer server;
  TestViewer first(server);
  TestViewer second(server);
  std::vector<bool> rows(second.until(Kind::kLayout).layout().rows_size());
  for (size_t i = 0; i < rows.size(); i += 2) rows[i] = true;
  second.send(show_message(5, rows));
  Camera turned = test_camera(1, 30, 30);
  turned.grid.orientation = 4;
  turned.viewport.y = -turned.viewport.bottom();
  second.settle(turned);
  first.settle(test_camera(1));
  EXPECT_EQ(second.frames.back().generation(), 5);
  EXPECT_TRUE(second.lossless_pixels(turned) == settled_pixels(turned, style_of(test_chip().sheet, rows)));
  EXPECT_FALSE(second.lossless_pixels(turned) == settled_pixels(turned));
  EXPECT_TRUE(first.lossless_pixels(test_camera(1)) == settled_pixels(test_camera(1)));
}

TEST(Viewers, AHiddenTabIsSentNothingAndResumesWithAKeyFrame) {
  TestServer server;
  TestViewer viewer(server);
  viewer.settle(test_camera(1));
  viewer.send(visibility_message(true));
  viewer.look(test_camera(2, 100, 0));
  EXPECT_FALSE(viewer.receive(now_s() + 0.3));
  viewer.send(visibility_message(false));
  const wire::Frame frame = viewer.until(Kind::kFrame).frame();
  EXPECT_TRUE(frame.key());
  EXPECT_EQ(frame.camera_sequence(), 2);
}

TEST(Viewers, SeeProgressAndThenTheLayoutOrWhyNot) {
  for (const bool fails : {false, true}) {
    LocalServer server({});
    server.lobby.report_progress("Reading", 0.25);
    TestViewer viewer(server);
    EXPECT_EQ(viewer.until(Kind::kLoading).loading().fraction(), 0.25);
    if (fails) {
      server.lobby.fail("cut short");
      EXPECT_EQ(viewer.until(Kind::kLoadFailed).load_failed().message(), "cut short");
      EXPECT_EQ(viewer.closure().code, wire::CLOSE_CODE_LOAD_FAILED);
    } else {
      server.lobby.open(test_chip(), {x264_row()});
      const wire::LayoutInfo layout = viewer.until(Kind::kLayout).layout();
      EXPECT_EQ(layout.rows_size(), test_chip().sheet.rows.size());
      EXPECT_EQ(layout.top_cells(0).bounds_dbu().x1(), test_chip().layout.cells[layout.top_cell()].bounds.x1);
    }
  }
}

TEST(Viewers, OfALayoutWithoutCellsGetItsDescriptionAndNoPictures) {
  Chip chip;
  chip.renderer = std::make_unique<Renderer>(chip.layout, Device({.choice = DeviceChoice::kCpu}));
  LocalServer server({});
  server.lobby.open(chip, {x264_row()});
  TestViewer viewer(server);
  EXPECT_EQ(viewer.until(Kind::kLayout).layout().top_cells_size(), 0);
  viewer.look(test_camera(1));
  EXPECT_FALSE(viewer.receive(now_s() + 0.2));
  EXPECT_EQ(viewer.messages_before_pong(), 0);
}

TEST(Viewers, AtTheLimitsOfScaleAndDistanceStillGetPictures) {
  TestServer server;
  TestViewer viewer(server);
  uint32_t sequence = 0;
  for (const double dbu_per_px : {kMinDbuPerPx, 1e12}) {
    for (const int64_t corner : {-kMaxWorldPx / 2 + 1, int64_t{-3}, kMaxWorldPx / 2 - 1}) {
      const Camera camera{++sequence, {dbu_per_px}, {corner, corner, 7, 5}};
      viewer.settle(camera);
      EXPECT_TRUE(viewer.lossless_pixels(camera) == settled_pixels(camera)) << sequence;
    }
  }
}

TEST(Viewers, PastTheLimitANewcomerIsToldSoUntilOneVanishes) {
  TestServer server({.lobby = {.max_viewers = 1}});
  std::optional<TestViewer> first(server);
  first->look(test_camera(1));
  first->until(Kind::kFrame);
  const WebSocketClient::Closure closure = TestViewer(server).closure();
  EXPECT_EQ(closure.code, wire::CLOSE_CODE_FULL);
  EXPECT_NE(closure.reason.find("1 viewer at a time"), std::string::npos);
  first.reset();
  ASSERT_TRUE(eventually([&] { return server.lobby.viewer_count() == 0; }));
  TestViewer(server).settle(test_camera(1));
}

TEST(BadConditions, ABadMessageClosesThatConnectionAlone) {
  TestServer server;
  TestViewer bystander(server);
  const std::vector<bool> rows(bystander.until(Kind::kLayout).layout().rows_size());
  wire::ClientMessage nan_camera;
  to_wire(test_camera(1), *nan_camera.mutable_camera());
  nan_camera.mutable_camera()->set_view(0, NAN);
  wire::ClientMessage second_hello;
  second_hello.mutable_hello()->set_version(wire::VERSION_CURRENT);
  wire::ClientMessage no_such_cell = show_message(1, rows);
  no_such_cell.mutable_show()->set_top_cell(1'000'000);

  for (const std::string& bytes :
       {""s, "\xff\xff\xff"s, nan_camera.SerializeAsString(), second_hello.SerializeAsString(),
        no_such_cell.SerializeAsString(), show_message(1, {true}).SerializeAsString(),
        show_message(0, rows).SerializeAsString(), std::string(300'000, 'x')}) {
    TestViewer viewer(server);
    viewer.socket.send(bytes);
    const int code = viewer.closure().code;
    const bool cut_off_while_sending = bytes.size() > 256 << 10 && (code == 1009 || code == 0);
    EXPECT_TRUE(code == wire::CLOSE_CODE_BAD_MESSAGE || cut_off_while_sending) << code;
  }
  bystander.settle(test_camera(1));
  EXPECT_TRUE(eventually([&] { return server.lobby.viewer_count() == 1; }));
}

TEST(BadConditions, AViewerThatNeverAcknowledgesGetsLittleAndIsClosed) {
  TestServer server({.lobby = {.patience_s = 1}});
  TestViewer viewer(server);
  viewer.acknowledges = false;
  viewer.until(Kind::kLayout);
  for (int step = 1; step <= 60; ++step) {
    viewer.look(test_camera(step, 20 * step, 0, true));
    viewer.socket.flush(time_point_at(now_s() + 1));
    std::this_thread::sleep_for(std::chrono::milliseconds(15));
  }
  EXPECT_EQ(viewer.closure().code, wire::CLOSE_CODE_STALLED);
  EXPECT_LT(viewer.frames.size(), 30);
}

TEST(BadConditions, AViewerThatStopsReadingIsCleanedUp) {
  TestServer server({.transport = {.viewer_patience = std::chrono::seconds(2)}});
  TestViewer sleeper(server);
  sleeper.until(Kind::kLayout);
  EXPECT_TRUE(eventually([&] { return server.lobby.viewer_count() == 0; }));
}

TEST(BadConditions, FloodingAndResizingSkipAheadAndHarmNoOther) {
  TestServer server;
  TestViewer flooder(server);
  TestViewer bystander(server);
  Camera camera;
  for (int step = 1; step <= 3500; ++step) {
    camera = test_camera(step, step % 100, 0, true);
    camera.viewport.width += step % 7 * 16;
    flooder.look(camera);
  }
  flooder.socket.flush(time_point_at(now_s() + kPatienceS));
  bystander.settle(test_camera(1));
  flooder.settle(camera);
  EXPECT_LT(flooder.frames.size(), 350);
  EXPECT_TRUE(flooder.lossless_pixels(camera) == settled_pixels(camera));
}

TEST(Encoders, OneThatFailsGivesWayToTheNextAndTheLastToJpeg) {
  const EncoderRow absent{.name = "h264_absent"};
  EncoderRow delaying = encoder_table().back();  // It opens, but holds frames back.
  delaying.options = {{"profile", "main"}};
  EXPECT_EQ(working_encoders({absent, delaying, x264_row()}).size(), 1);

  for (const bool any_works : {true, false}) {
    TestServer server({}, {absent, delaying, any_works ? x264_row() : absent});
    TestViewer viewer(server);
    viewer.settle(test_camera(1));
    EXPECT_TRUE(viewer.frames.at(0).key());
    EXPECT_EQ(viewer.frames.at(0).encoder(), any_works ? "x264" : "jpeg");
  }
}

TEST_P(SoftwareEncoder, RefinesAnUnchangedPictureWithoutAKeyFrame) {
  Camera camera = test_camera(0);
  camera.viewport.width = 256;
  const Luma luma = fresh_luma(test_chip(), camera);  // Its lower rows serve as chroma.
  const Pixels nv12{luma.data(), 256, 256, 128};
  const auto encoder = row_.open({256, 128, 48});
  const Region corner{0, 0, 16, 16};
  H264Decoder decoder(1);
  const auto error_at = [&](int quantizer) {
    const std::string unit = encoder->encode(nv12, quantizer, {&corner, 1});
    EXPECT_EQ(unit.find("\0\0\1\x65"s) != std::string::npos, quantizer == 48);
    const Pixels decoded = decoder.decode(unit);
    const uint8_t* row = decoded.bytes + 64 * decoded.stride_bytes;
    return mean_squared_error({row, row + 256}, {&luma[64 * 256], &luma[65 * 256]});
  };
  const double coarse = error_at(48);
  const double middling = error_at(37);
  EXPECT_LT(middling, coarse / 2);
  EXPECT_LT(error_at(kBestQuantizer), middling / 2);
}

// A Baseline parameter set for 320x240 with one reference frame, spelt out from the standard's syntax:
//   42 c0 0d | id 1, frame number 1, order type 011, references 010, gaps 0, width 000010100, height 0001111,
//   frames only 1, direct 1, cropping 0, and then the VUI.
const std::string kSpsStart = "\0\0\0\1\x67\x42\xc0\x0d\xda\x05\x07"s;
const std::string kNextUnit = "\0\0\0\1\x68\xce"s;

TEST(ParameterSet, GainsABitstreamRestrictionIfItHasNone) {
  //   110 | VUI 1, eight absent parts, restricted 1, vectors 1, 1, 1, 000010000, 000010000, reordered 1, buffered 010
  const std::string restricted = kSpsStart + "\xe8\x07\x84\x02\x15"s + kNextUnit;
  for (const std::string& end : {"\xe4"s, "\xe8\x02"s}) {  // No VUI, and an empty one.
    std::string unit = kSpsStart + end + kNextUnit;
    forbid_reordering(unit);
    EXPECT_EQ(unit, restricted);
    EXPECT_EQ(codec_string(unit), "avc1.42c00d");
  }
}

TEST(ParameterSet, OfEveryWorkingEncoderForbidsReordering) {
  const std::vector<uint8_t> grey(256 * 256 * 3 / 2, 100);
  const std::vector<EncoderRow> rows = working_encoders(encoder_table());
  ASSERT_FALSE(rows.empty());
  for (const EncoderRow& row : rows) {
    const std::string unit = row.open({256, 256, 30, 2})->encode({grey.data(), 256, 256, 256}, 30);
    const size_t start = unit.find("\0\0\1\x67"s);
    std::string bits;
    for (const char byte : unit.substr(start, unit.find("\0\0\1"s, start + 1) - start)) {
      bits += std::bitset<8>(byte).to_string();
    }
    EXPECT_NE(bits.find("11110000100000000100001"), std::string::npos) << row.name;
    EXPECT_NEAR(H264Decoder(1).decode(unit).bytes[0], 100, 2);
  }
}

}  // namespace
}  // namespace diecast
