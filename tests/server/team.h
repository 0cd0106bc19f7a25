#pragma once

#include <gmock/gmock.h>
#include <soci/soci.h>

#include <fstream>

#include "layout/demo/gds_writer.h"
#include "server/access/audit_log.h"
#include "server/access/holdings.h"
#include "server/bench/local_library.h"
#include "server/signin/sign_in.h"
#include "tests/server/guests.h"
#include "tests/server/room_harness.h"
#include "tests/support/files.h"

namespace diecast {

/// A library of a/b/adc.gds, a/b/dac.gds, a/bc/pll.gds and a/top.gds.
struct Team : testing::Test {
  static constexpr const char* kSecret = "0123456789abcdef0123456789abcdef";
  static constexpr const char* kUrl = "https://chips.test";

  Team() {
    for (const char* name : {"a/b/adc.gds", "a/b/dac.gds", "a/bc/pll.gds", "a/top.gds"}) {
      create_directories((root / name).parent_path());
      write_gds(test_chip().layout, root / name);
    }
    std::ofstream(root / "secret") << kSecret << "\r\n";
  }

  [[nodiscard]] std::string at(const std::string& name) const { return root / name; }

  void start(const SignInOptions& sign_in = {}, const std::string& database_url = "") {
    const auto furnish = [&](Site& site) {
      add_sign_in(site, sign_in);
      // Stands in for the proxy, since the tests' WebSocket sends no headers.
      site.identify = [this, identify = site.identify](HttpRequest request, Applicant& applicant) {
        if (const std::string user = request.parameter("as"); !user.empty())
          request.headers = from_proxy(user, groups.at(user));
        identify(request, applicant);
      };
    };
    Rooms::Options rooms;
    rooms.encoders = only_x264();
    library.emplace(LocalLibrary::Options{.catalogue = {.places = {at("a")}},
                                          .rooms = rooms,
                                          .furnish = furnish,
                                          .database_url = database_url,
                                          .public_url = kUrl});
  }

  /// With sign-in.
  void start_signed_in(double recheck_s = 150) {
    start({.secret_file = at("secret"),
           .grants = {"owner user:lead " + at("a/b"), "reviewer group:analog " + at("a/b"),
                      "viewer group:Site Staff " + at("a")},
           .recheck_s = recheck_s});
  }

  static HttpHeaders from_proxy(const std::string& user, const std::string& groups = "") {
    return {{"diecast-proxy-secret", kSecret},
            {"x-forwarded-user", user},
            {"x-forwarded-preferred-username", "The " + user},
            {"x-forwarded-groups", groups},
            {"x-forwarded-for", "made up, 192.0.2.7"}};
  }

  HttpResponse ask(const std::string& method, const std::string& target, const HttpHeaders& headers,
                   const std::string& body = "") {
    return fetch(library->endpoint, {method, target, headers, body});
  }

  /// `query` continues the socket's address.
  std::unique_ptr<TestViewer> knock(const std::string& name, const std::string& credential,
                                    const std::string& query = "") {
    return std::make_unique<TestViewer>(library->endpoint, library->id_of(name) + query, credential);
  }

  std::unique_ptr<TestViewer> enter(const std::string& name, const std::string& credential,
                                    const std::string& query = "") {
    std::unique_ptr<TestViewer> viewer = knock(name, credential, query);
    viewer->until(wire::ServerMessage::kLayout);
    return viewer;
  }

  /// Nothing if the door stays shut.
  std::optional<Role> role_in(const std::string& name, const std::string& credential, const std::string& query = "") {
    const std::unique_ptr<TestViewer> viewer = knock(name, credential, query);
    try {
      return static_cast<Role>(viewer->until(wire::ServerMessage::kLayout).layout().role());
    } catch (const std::exception&) {
      EXPECT_EQ(viewer->closure().code, wire::CLOSE_CODE_UNAUTHORIZED);
      return std::nullopt;
    }
  }

  /// The credential of a new browser that has opened the link of a library of `places`.
  std::string owner_of(const std::vector<std::string>& places) {
    return ask("POST", "/api/credential", {}, library->access.make_library_code(places)).body;
  }

  void run_sql(const std::string& statement) {
    library->access.database().write([&](soci::session& sql) { sql << statement; });
  }

  std::vector<AuditRecord> records() {
    std::vector<AuditRecord> all;
    read_audit(library->access.database(), 0, unix_now_s() + 1000,
               [&](const AuditRecord& record) { all.push_back(record); });
    return all;
  }

  static wire::MakeLinkRequest link_for(wire::Role role) {
    wire::MakeLinkRequest request;
    request.set_role(role);
    request.set_every_revision(true);
    return request;
  }

  ScratchFolder scratch;
  const std::filesystem::path root = canonical(scratch.path());
  const std::map<std::string, std::string> groups = {
      {"lead", ""}, {"designer", "Site Staff, analog"}, {"visitor", "Site Staff"}, {"guest", "analogue,site staff"}};
  std::optional<LocalLibrary> library;
};

}  // namespace diecast
