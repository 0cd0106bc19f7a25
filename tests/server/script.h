#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "layout/demo/gds_writer.h"
#include "server/access/api_tokens.h"
#include "server/bench/local_library.h"
#include "tests/server/guests.h"
#include "tests/support/files.h"
#include "tests/support/layout_builder.h"

namespace diecast {

/// One who uses the HTTP API with a token or a credential.
struct ApiUser {
  /// `target` follows /api/v1/. The layout is added.
  [[nodiscard]] HttpResponse send(const std::string& method, std::string target, const std::string& body = "") const {
    if (!layout_id.empty()) target += (target.find('?') == std::string::npos ? "?layout=" : "&layout=") + layout_id;
    return fetch(endpoint, {method, "/api/v1/" + target, bearer(credential), body});
  }

  /// Throws unless the answer has that status.
  nlohmann::json ask(unsigned status, const std::string& method, const std::string& target,
                     const std::string& body = "") const {
    const HttpResponse response = send(method, target, body);
    if (response.status == status) return nlohmann::json::parse(response.body);
    throw std::runtime_error(method + " " + target + ": " + std::to_string(response.status) + " " + response.body);
  }

  [[nodiscard]] nlohmann::json get(const std::string& target) const { return ask(200, "GET", target); }

  Endpoint endpoint;
  std::string credential;
  std::string layout_id;
};

inline testing::AssertionResult is_refusal(const HttpResponse& response, unsigned status, const std::string& cause) {
  if (response.status == status && response.body.find(cause) != std::string::npos && response.body.ends_with('.')) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << response.status << " " << response.body;
}

/// A library with soc/chip.gds: a square on layer 1/0, and in it two copies of a block on 2/0.
struct ScriptedLibrary : testing::Test {
  ScriptedLibrary() {
    write_chip("soc/chip.gds");
    library.emplace(LocalLibrary::Options{{.places = {folder.path()}},
                                          {.encoders = only_x264(), .reload_period = std::chrono::milliseconds(50)}});
    id = library->id_of("chip.gds");
    owner = with_token(Role::kOwner, "lead");
    ci = with_token(Role::kReviewer, "ci");
  }

  std::filesystem::path write_chip(const std::string& name, int32_t side_um = 100) const {
    LayoutBuilder builder(2);
    const CellIndex block = builder.add_cell("block");
    builder.add_rect(block, 1, {0, 0, 10'000, 10'000});
    builder.add_rect(kTop, 0, {0, 0, side_um * 1000, side_um * 1000});
    builder.place(kTop, block, {60'000, 0});
    builder.place(kTop, block, {60'000, 50'000});
    std::filesystem::path file = folder.path() / name;
    create_directories(file.parent_path());
    write_gds(builder.finish(), file);
    return file;
  }

  ApiUser with_token(Role role, const std::string& label = "script", const std::string& place = "/") {
    ApiTokens tokens(library->access.database());
    return {library->endpoint, tokens.make({.label = label, .role = role, .places = {place}}).secret, id};
  }

  /// One who has opened a shared link with these terms.
  ApiUser with_link(const std::string& terms) {
    const std::string url = owner.ask(201, "POST", "shared-links", terms)["url"];
    const std::string code = url.substr(url.find("#code=") + 6, 32);
    return {library->endpoint, fetch(library->endpoint, {"POST", "/api/credential?layout=" + id, {}, code}).body, id};
  }

  ScratchFolder folder;
  std::optional<LocalLibrary> library;
  std::string id;
  ApiUser owner;
  ApiUser ci;
};

}  // namespace diecast
