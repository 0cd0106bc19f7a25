#include "protocol/files.pb.h"
#include "tests/server/harness.h"

namespace diecast {
namespace {

/// A server with two more routes: one runs until it is stopped, and one answers at once.
struct Calls : testing::Test {
  Calls() {
    server.lobby.room().routes.add<wire::Ping>(Role::kViewer, Lane::kQuery, [](const Caller& caller, wire::Ping ping) {
      if (eventually([&] { return caller.stop.stop_requested(); })) throw std::runtime_error("stopped");
      return ping;
    });
    server.lobby.room().routes.add<wire::Visibility>(
        Role::kViewer, Lane::kQuery, [](const Caller& /*caller*/, wire::Visibility same) { return same; });
    viewer.emplace(server);
    viewer->until(wire::ServerMessage::kLayout);
  }

  TestServer server;
  std::optional<TestViewer> viewer;
};

TEST_F(Calls, AFileComesBackAsItWasSent) {
  const std::string bytes = std::string(100'000, 'a') + std::string(100'000, '\0');
  wire::UploadRequest upload;
  for (const std::string& part : {bytes.substr(0, 150'000), bytes.substr(150'000)}) {
    upload.set_part(part);
    upload.set_file(viewer->call<wire::FileHandle>(upload).file());
  }
  wire::DownloadRequest download;
  download.set_file(upload.file());
  std::string received;
  for (wire::FilePart part; !part.last(); received += part.part()) part = viewer->call<wire::FilePart>(download);
  EXPECT_EQ(received, bytes);
  EXPECT_EQ(failure_of(*viewer, download), CallError::kInvalid);
}

TEST_F(Calls, AnUnknownOrStaleRequestFailsAlone) {
  EXPECT_EQ(failure_of(*viewer, wire::Ack()), CallError::kInvalid);
  ++viewer->revision;
  EXPECT_EQ(failure_of(*viewer, wire::Ping()), CallError::kStale);
  EXPECT_EQ(viewer->messages_before_pong(), 0);
}

TEST_F(Calls, ACancelledCallStops) {
  wire::ClientMessage message;
  message.mutable_cancel()->set_id(viewer->start_call(wire::Ping()));
  viewer->send(message);
  EXPECT_EQ(failure_of(*viewer, message.cancel().id()), CallError::kCancelled);
}

TEST_F(Calls, AreBoundedInNumberAndNeverStallPictures) {
  for (size_t call = 0; call < Switchboard::kMaxOpenCalls; ++call) viewer->start_call(wire::Ping());
  EXPECT_EQ(failure_of(*viewer, wire::Ping()), CallError::kBusy);
  viewer->settle(test_camera(1));
  EXPECT_EQ(viewer->lossless_pixels(test_camera(1)), settled_pixels(test_camera(1)));
}

TEST_F(Calls, OfOneLinkLeaveAThreadForOthers) {
  for (size_t call = 0; call < Switchboard::kMaxOpenCalls; ++call) viewer->start_call(wire::Ping());
  viewer->messages_before_pong();
  TestViewer guest(server, Role::kViewer);
  guest.until(wire::ServerMessage::kLayout);
  guest.await_answer(guest.start_call(wire::Visibility()));
  EXPECT_EQ(viewer->messages_before_pong(), 0) << "the guest was answered only once those calls had ended";
}

}  // namespace
}  // namespace diecast
