// The serve, link and bench stream commands of the real program.

#include "protocol/library.pb.h"
#include "tests/server/program.h"

namespace diecast {
namespace {

namespace fs = std::filesystem;

TEST_F(Commands, ThePrintedLinkLeadsToTheChipUntilCtrlC) {
  Process server = serve();
  const std::string link = server.link();
  ASSERT_TRUE(link.starts_with("Open: http://127.0.0.1:")) << link;
  const Endpoint endpoint{port_of(link)};
  EXPECT_NE(fetch(endpoint, {"GET", "/"}).body.find("<script"), std::string::npos);
  const std::string credential = credential_from(link, endpoint);
  wire::LayoutList list;
  ASSERT_TRUE(
      list.ParseFromString(fetch(endpoint, {"GET", "/api/layouts", {{"authorization", "Bearer " + credential}}}).body));
  TestViewer viewer(endpoint, list.layouts(0).id(), credential);
  viewer.settle(test_camera(1));
  EXPECT_TRUE(viewer.frames.at(0).codec().starts_with("avc1."));

  server.send(SIGINT);
  EXPECT_EQ(server.exit_status(), 0);
  EXPECT_EQ(fs::status(data_).permissions(), fs::perms::owner_all);
  EXPECT_EQ(server.err().find(credential), std::string::npos);
}

TEST_F(Commands, LinkOpensARunningServerAndRevokes) {
  EXPECT_TRUE(refuses({"link"}, "no server"));
  {
    const Process server = serve({"--tls"});
    const Endpoint endpoint{port_of(server.link()), data_ / "certificate-127.0.0.1.pem"};
    const std::string link = start({"link", file_}).link();
    EXPECT_TRUE(link.starts_with("Open: https://"));
    EXPECT_NE(link, server.link());
    const HttpRequest request{"GET", "/api/layouts", {{"authorization", "Bearer " + credential_from(link, endpoint)}}};
    EXPECT_EQ(fetch(endpoint, request).status, 200);
    EXPECT_EQ(start({"link", "--revoke", "all"}).exit_status(), 0);
    EXPECT_EQ(fetch(endpoint, request).status, 401);
  }
  EXPECT_TRUE(refuses({"link"}, "no server"));
}

TEST_F(Commands, LinkSharesPartOfALayoutAndListsAndRevokesThat) {
  const Process server = serve();
  const Endpoint endpoint{port_of(server.link())};
  const Layout& layout = test_chip().layout;
  const std::string cell = layout.cells[layout.cells[*test_chip().top].placements.at(0).cell].name;
  EXPECT_TRUE(refuses({"link", "--cell", cell}, "needs --role"));
  EXPECT_TRUE(refuses({"link", "--role", "owner"}, "viewer or reviewer"));
  EXPECT_TRUE(refuses({"link", "--role", "viewer", "--days", "0"}, "--days"));
  ASSERT_TRUE(eventually([&] { return !Access(data_).running_servers().at(0).sha256.empty(); }));
  EXPECT_TRUE(refuses({"link", "--role", "viewer", "--cell", "absent"}, "no cell"));
  EXPECT_TRUE(refuses({"link", "--role", "viewer", "--layers", "9999/1"}, "no layer"));

  Process link = start({"link", "--role", "Reviewer", "--cell", cell, "--layers", "*/*", "--label", "Vendor"});
  ASSERT_EQ(link.exit_status(), 0) << link.err();
  EXPECT_NE(link.err().find("--lan"), std::string::npos);
  TestViewer guest(endpoint, Access(data_).layout_id(file_), credential_from(link.link(), endpoint));
  const wire::LayoutInfo info = guest.until(wire::ServerMessage::kLayout).layout();
  EXPECT_EQ(info.name(), cell);
  EXPECT_EQ(info.role(), wire::ROLE_REVIEWER);

  Process list = start({"link", "--list"});
  ASSERT_EQ(list.exit_status(), 0);
  EXPECT_NE(list.out().find("\"Vendor\""), std::string::npos);
  const std::string id = list.out().substr(list.out().find("\n  ") + 3, 10);
  EXPECT_EQ(start({"link", "--renew", id}).exit_status(), 0);
  EXPECT_EQ(start({"link", "--revoke", id}).exit_status(), 0);
  EXPECT_EQ(guest.closure().code, wire::CLOSE_CODE_UNAUTHORIZED);
}

TEST_F(Commands, LanPrintsAQrCodeOfThePublicAddress) {
  const Process server = serve({"--lan", "--public-url", "https://chip.test/view"});
  EXPECT_TRUE(server.link().starts_with("Open: https://chip.test/view/#code="));
  EXPECT_TRUE(eventually([&] { return server.out().find("█▀▀▀▀▀█") != std::string::npos; }));
}

TEST_F(Commands, AnyAddressBeyondLoopbackMeansTls) {
  EXPECT_TRUE(start({file_, "--device", "cpu", "--listen", "0.0.0.0:0"}).link().starts_with("Open: https://"));
}

TEST_F(Commands, ServeRefusesABadFileInOneLine) {
  const std::string whole = contents_of(file_);
  for (const fs::path& path : {home_.path() / "missing.gds", home_.write("notes.gds", "Not a layout at all.\n"),
                               home_.write("cut.gds", whole.substr(0, whole.size() / 2))}) {
    EXPECT_TRUE(refuses({"serve", path, "--device", "cpu", "--listen", "127.0.0.1:0"}, path));
  }
}

TEST_F(Commands, ServeSaysWhenThePortIsTakenOrTheOptionsClash) {
  const LocalServer other({});
  EXPECT_TRUE(refuses({file_, "--listen", "127.0.0.1:" + std::to_string(other.endpoint.port)}, "is taken"));
  EXPECT_TRUE(refuses({file_, "--tls", "--plain-http"}, "--plain-http"));
  EXPECT_TRUE(refuses({file_, "--cert", file_}, "PEM certificate"));
  EXPECT_TRUE(refuses({file_, "--encoder", "av1"}, "libx264"));
}

TEST_F(Commands, APortAloneMeansLoopback) {
  EXPECT_TRUE(start({file_, "--device", "cpu", "--listen", "0"}).link().starts_with("Open: http://127.0.0.1:"));
}

TEST(SparePorts, StandInForOneThatIsTaken) {
  const Transport first({});
  const Transport second({.port = first.port(), .spare_ports = 99});
  EXPECT_GT(second.port(), first.port());
}

TEST(EncodersOnTrial, HoldUpNoPicture) {
  std::promise<std::vector<EncoderRow>> trial;
  const Encoders encoders = Encoders::on_trial(trial.get_future());
  EXPECT_EQ(encoders.rows().at(0).name, "x264");
  trial.set_value({encoder_table().front()});
  EXPECT_EQ(encoders.rows().at(0).name, encoder_table().front().name);
}

TEST_F(Commands, BenchStreamFeelsTheLinksDelay) {
  Process bench =
      start({"bench", "stream", file_, "--device", "cpu", "--gesture", "pan", "--size", "320x200", "--viewers", "2",
             "--link", "20,100", "--seconds", "1", "--rest", "0", "--baseline", "--json"});
  ASSERT_EQ(bench.exit_status(), 0) << bench.err();
  const auto figure = [json = bench.out()](const std::string& name) {
    return std::stod(json.substr(json.find('"' + name + "\":") + name.size() + 3));
  };
  EXPECT_GT(figure("fps"), 0);
  EXPECT_GE(figure("age_ms_p50"), 100);
  EXPECT_LE(figure("mbit_s"), 20);
  EXPECT_LT(figure("bits_ratio"), 1);
}

}  // namespace
}  // namespace diecast
