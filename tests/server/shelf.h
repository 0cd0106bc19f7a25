#pragma once

#include <gmock/gmock.h>

#include "protocol/library.pb.h"
#include "server/bench/local_library.h"
#include "tests/server/comparer.h"
#include "tests/server/guests.h"

namespace diecast {

/// A library over "chips", with "uploads" and "outside" beside that, and a browser that has opened its link.
struct ShelfTest : testing::Test {
  ShelfTest() {
    for (const auto& folder : {chips, outside}) create_directory(folder);
    options.catalogue = {.places = {chips}, .upload_folder = uploads};
    options.rooms.encoders = only_x264();
    options.rooms.reload_period = std::chrono::milliseconds(20);
  }

  void start() {
    library.emplace(options);
    owner = owner_in(library->catalogue.places());
  }

  /// A new browser's credential.
  std::string owner_in(const std::vector<std::string>& folders) {
    return library->access.trade(library->access.make_library_code(folders), "", "", "").credential;
  }
  std::string guest_of(const std::string& layout_id, const Link& link) {
    return library->access.trade(library->access.links().make(layout_id, link).code, layout_id, "", "").credential;
  }

  static std::string gds(bool is_new = false) {
    const ScratchFolder folder;
    write_gds(compared_run(is_new), folder.path() / "run.gds");
    return contents_of(folder.path() / "run.gds");
  }

  static std::filesystem::path put(const std::filesystem::path& path, const std::string& bytes = gds()) {
    create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << bytes;
    return path;
  }

  /// A .lyp that gives layer 1/0 this name and colour.
  static std::string lyp(const std::string& name, const std::string& colour = "#ff0000") {
    return fmt::format(
        "<layer-properties><properties><name>{0}</name><source>1/0@1</source><fill-color>{1}</fill-color>"
        "<frame-color>{1}</frame-color><dither-pattern>I0</dither-pattern></properties></layer-properties>",
        name, colour);
  }

  HttpResponse ask(const std::string& target, const std::string& credential, HttpHeaders headers = {}) {
    headers.merge(bearer(credential));
    return fetch(library->endpoint, {"GET", target, headers});
  }

  wire::LayoutList list(const std::string& credential, const std::string& query = "") {
    const HttpResponse response = ask("/api/layouts" + query, credential);
    EXPECT_EQ(response.status, 200) << response.body;
    wire::LayoutList layouts;
    layouts.ParseFromString(response.body);
    return layouts;
  }

  /// Each as "FOLDER/NAME".
  std::vector<std::string> names(const std::string& credential) {
    std::vector<std::string> all;
    const wire::LayoutList layouts = list(credential);
    for (const auto& entry : layouts.layouts()) all.push_back(entry.folder() + "/" + entry.name());
    return all;
  }

  wire::LayoutList::Entry entry(const std::string& layout_id, const std::string& credential) {
    const wire::LayoutList layouts = list(credential, "?layout=" + layout_id);
    return layouts.layouts().empty() ? wire::LayoutList::Entry() : layouts.layouts(0);
  }

  ScratchFolder scratch;
  const std::filesystem::path root = canonical(scratch.path());
  const std::filesystem::path chips = root / "chips";
  const std::filesystem::path uploads = root / "uploads";
  const std::filesystem::path outside = root / "outside";
  LocalLibrary::Options options;
  std::optional<LocalLibrary> library;
  std::string owner;
};

}  // namespace diecast
