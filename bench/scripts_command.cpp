#include <fmt/core.h>

#include <chrono>

#include "bench/commands.h"
#include "server/access/api_tokens.h"
#include "server/bench/local_library.h"
#include "server/cli/benchmarking.h"

namespace diecast {
namespace {

struct ScriptsOptions {
  std::string file;
  std::string device = "auto";
  uint32_t markers = 10'000;
};

/// The first text that `json` gives for `key`.
std::string text_in(const std::string& json, const std::string& key) {
  const std::string opening = fmt::format("\"{}\": \"", key);
  const size_t start = json.find(opening) + opening.size();
  return json.substr(start, json.find('"', start) - start);
}

/// Squares of 100 nm, in ten rules. Each `run` moves them.
std::string calibre_results(const std::string& top_cell, uint32_t count, int run) {
  std::string text = top_cell + " 1000\n";
  for (uint32_t rule = 0; rule < 10; ++rule) {
    text += fmt::format("rule{0}\n{1} {1} 0 Jan 1 00:00:00 2000\n", rule, count / 10);
    for (uint32_t marker = 0; marker < count / 10; ++marker) {
      const uint32_t x = (marker % 1000 * 200) + run;
      const uint32_t y = ((marker / 1000 * 10) + rule) * 200;
      text += fmt::format("p {0} 4\n{1} {2}\n{3} {2}\n{3} {4}\n{1} {4}\n", marker + 1, x, y, x + 100, y + 100);
    }
  }
  return text;
}

class Script {
public:
  Script(const Endpoint& endpoint, std::string token) : endpoint_(endpoint), token_(std::move(token)) {}

  /// Prints the time of the first request, and the median of the later ones. Returns the last answer.
  std::string time(const std::string& title, int repeats, const std::function<HttpRequest(int run)>& make) {
    std::vector<double> times_ms;
    HttpResponse response;
    for (int run = 0; run <= repeats; ++run) {
      HttpRequest request = make(run);
      request.target = "/api/v1/" + request.target;
      request.headers["authorization"] = "Bearer " + token_;
      const auto start = std::chrono::steady_clock::now();
      response = fetch(endpoint_, request);
      times_ms.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
      if (response.status >= 300) throw std::runtime_error(title + ": " + response.body);
    }
    fmt::print("{:<44}{:>10.1f}{:>10.1f}\n", title, times_ms.front(), median({times_ms.begin() + 1, times_ms.end()}));
    return response.body;
  }

  std::string time(const std::string& title, int repeats, const std::string& target) {
    return time(title, repeats, [&](int /*run*/) { return HttpRequest{"GET", target}; });
  }

private:
  Endpoint endpoint_;
  std::string token_;
};

int time_scripts(const ScriptsOptions& options) {
  constexpr int kOften = 9;
  constexpr int kSeldom = 3;
  const LocalServer::Folder empty;  // A second place makes it a library.
  const auto residents = std::make_shared<Residents>(Residents::Options{.device = parse_device(options.device)});
  LocalLibrary library({{.places = {options.file, empty.path}}, {.residents = residents}});
  Script script(library.endpoint, ApiTokens(library.access.database()).make({.role = Role::kOwner}).secret);
  const std::string name = std::filesystem::path(options.file).filename();

  fmt::print("{:<44}{:>10}{:>10}\n", "Request, in ms", "First", "Then");
  script.time("layouts", kOften, "layouts");
  const std::string layout = "?layout=" + text_in(script.time("find", kOften, "find?path=" + name), "id");
  script.time("link, to a box", kOften, "link" + layout + "&box=0,0,10,10");
  script.time("shared-links", kOften, "shared-links" + layout);
  const std::string top_cell = text_in(script.time("layout (the first loads it)", kOften, "layout" + layout), "top");
  script.time("picture, whole", kSeldom, "picture" + layout);
  script.time("POST shared-links", kOften,
              [&](int /*run*/) { return HttpRequest{"POST", "shared-links" + layout, {}, "role=viewer"}; });
  script.time("POST comments", kOften, [&](int run) {
    return HttpRequest{"POST", "comments" + layout, {}, fmt::format("at=50,50&text=Finding+{}", run)};
  });
  script.time("comments", kOften, "comments" + layout);
  script.time(fmt::format("PUT marker-sets, of {} markers", options.markers), kSeldom, [&](int run) {
    return HttpRequest{
        "PUT", "marker-sets" + layout + "&name=drc", {}, calibre_results(top_cell, options.markers, run)};
  });
  script.time("marker-sets", kOften, "marker-sets" + layout);
  const std::string marker = "&marker=" + text_in(script.time("markers, 100", kOften, "markers" + layout), "id");
  script.time("link, to a marker", kOften, "link" + layout + marker);
  script.time("picture, of a marker at 800x600", kOften, "picture" + layout + marker + "&size=800x600");
  return 0;
}

}  // namespace

Command scripts_command() {
  const auto options = std::make_shared<ScriptsOptions>();
  return {"scripts",
          "Time the requests of the HTTP API over real sockets, before and after the layout has loaded",
          {{"file", "FILE", "A layout", &options->file, true},
           {"--device", "KIND", "auto, gpu, vulkan or cpu", &options->device},
           {"--markers", "N", "In the file that is attached", &options->markers}},
          [options] { return time_scripts(*options); }};
}

}  // namespace diecast
