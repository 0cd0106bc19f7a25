#include <fmt/core.h>

#include <fstream>

#include "bench/commands.h"
#include "layout/error.h"
#include "protocol/library.pb.h"
#include "server/bench/figures.h"
#include "server/bench/local_library.h"

namespace diecast {
namespace {

struct ListingBenchOptions {
  uint32_t files = 10'000;
  uint32_t per_folder = 10;
  std::string database;
  bool json = false;
};

/// Each folder also holds a report for each layout. Nothing reads the files, so they are empty.
void make_project(const std::filesystem::path& root, const ListingBenchOptions& options) {
  for (uint32_t file = 0; file < options.files; ++file) {
    const uint32_t run = file / options.per_folder;
    const std::filesystem::path folder = root / fmt::format("block_{}/runs/run_{}", run / 30, run);
    create_directories(folder);
    for (const char* ending : {"gds", "rpt"}) std::ofstream(folder / fmt::format("macro_{}.{}", file, ending)).flush();
  }
}

template <class Job>
std::optional<double> median_of_eleven_ms(const Job& job) {
  std::vector<double> times_ms;
  while (times_ms.size() < 11) {
    const double start_s = now_s();
    job();
    times_ms.push_back((now_s() - start_s) * 1000);
  }
  return percentile(times_ms, 0.5);
}

int run(const ListingBenchOptions& options) {
  if (options.per_folder == 0) throw InputError("--per-folder takes at least 1");
  const LocalServer::Folder project;
  make_project(project.path, options);

  const double start_s = now_s();
  LocalLibrary::Options serving;
  serving.catalogue.places = {project.path};
  serving.rooms.encoders = std::async(std::launch::deferred, [] { return encoder_table(); });
  serving.database_url = options.database;
  LocalLibrary library(serving);
  const std::string code = library.access.make_library_code(library.catalogue.places());
  HttpRequest request{
      "GET", "/api/layouts", {{"authorization", "Bearer " + library.access.trade(code, "", "", "").credential}}};
  HttpResponse response;
  const auto ask = [&] {
    response = fetch(library.endpoint, request);
    if (response.status >= 400) throw std::runtime_error(response.body);
  };
  for (wire::LayoutList list; std::cmp_less(list.layouts_size(), options.files); list.ParseFromString(response.body)) {
    if (now_s() > start_s + 60) throw std::runtime_error("the list is still incomplete after a minute");
    ask();
  }
  Figures figures = {{"files", options.files}, {"start_to_first_list_ms", (now_s() - start_s) * 1000}};

  request.headers["accept-encoding"] = "gzip";
  figures.emplace_back("list_ms", median_of_eleven_ms(ask));
  figures.emplace_back("list_bytes", response.body.size());
  request.headers["if-none-match"] = response.headers.at("etag");
  figures.emplace_back("unchanged_list_ms", median_of_eleven_ms(ask));
  figures.emplace_back("rescan_ms", median_of_eleven_ms([&] { library.catalogue.refresh(); }));
  print_figures("none", "none", figures, options.json);
  return 0;
}

}  // namespace

Command listing_command() {
  auto options = std::make_shared<ListingBenchOptions>();
  return {"listing",
          "Time a library's list over a real socket, from the start of a server that has never seen its files",
          {{"--files", "N", "Layouts in the library", &options->files},
           {"--per-folder", "N", "Layouts in each folder", &options->per_folder},
           {"--database", "URL", "A PostgreSQL database to spare; by default a new SQLite one", &options->database},
           {"--json", "", "Print JSON", &options->json}},
          [options] { return run(*options); }};
}

}  // namespace diecast
