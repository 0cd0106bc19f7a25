#include "server/serving/serve_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "layout/error.h"
#include "layout/text.h"
#include "server/base/terminal.h"
#include "server/catalogue/places.h"
#include "server/storage/data_folder.h"

namespace diecast {
namespace {

/// A library's places and options, which a lone file's loader would otherwise be the first to try.
void check_library(const ServeOptions& options) {
  for (const std::string& place : options.places) {
    if (std::error_code ignored; !std::filesystem::exists(place, ignored)) {
      throw InputError(fmt::format("{}: there is no such file or folder", displayable(place)));
    }
  }
  const auto refuse = [](bool given, std::string_view option, std::string_view instead) {
    if (given) throw InputError(fmt::format("{} is for a single layout; in a library, {}", option, instead));
  };
  refuse(!options.chip.top.empty(), "--top", "choose the cell in the page");
  refuse(!options.markers.empty(), "--markers", "put the file beside its layout");
  refuse(!options.compare.empty(), "--compare", "choose the other layout in the page");
}

}  // namespace

std::vector<Option> serve_options(ServeOptions& options) {
  std::vector<Option> opening = chip_options(options.chip, false);
  opening.front() = {"places", "FILE|DIR",
                     "A GDSII or OASIS layout, or folders to serve as a library; without any, a generated demo chip",
                     &options.places};
  const std::vector<Option> showing = {
      {"--markers", "FILE", "DRC results to show, as .lyrdb or Calibre ASCII. May be repeated", &options.markers},
      {"--compare", "FILE|DIR",
       "A layout: the link opens on what has changed since. Or a folder of layouts that owners may compare with",
       &options.compare}};
  const std::vector<Option> network = {
      {"--lan", "", "Listen on every IPv4 address, with TLS, and print a QR code for a tablet", &options.lan},
      {"--listen", "HOST:PORT",
       "Or a port alone; 0 picks a free one. By default 127.0.0.1:8642. Beyond loopback it means TLS", &options.listen},
      {"--tls", "", "Use TLS on loopback too", &options.tls},
      {"--cert", "FILE", "A PEM certificate chain, instead of the generated one", &options.certificate},
      {"--key", "FILE", "Its PEM key, if that is in another file", &options.key},
      {"--plain-http", "", "No TLS even beyond loopback; for use behind a proxy or VPN", &options.plain_http},
      {"--public-url", "URL", "The only address that browsers use, if a proxy is in front", &options.public_url},
      {"--encoder", "NAME", "auto, h264_nvenc, h264_vaapi, x264, libx264 or jpeg", &options.encoder}};
  const std::vector<Option> limits = {
      {"--max-gpu-memory", "MB", "For all layouts together; by default three quarters of the GPU's",
       &options.max_gpu_mb},
      {"--max-viewers", "N", "Turn away further viewers of a layout", &options.max_viewers},
      {"--max-total-viewers", "N", "Turn away further viewers of a library, but for owners",
       &options.max_total_viewers}};
  const std::vector<Option> library = {
      {"--idle-minutes", "N", "A library frees a layout that nobody has had open for this long", &options.idle_minutes},
      {"--uploads", "DIR", "Where a library keeps uploads; by default in the data folder", &options.uploads},
      {"--upload-quota", "MB", "For all uploads together. 0 turns them off", &options.upload_quota_mb}};
  const std::vector<Option> service = {
      data_option(options.data),
      database_option(options.database),
      {"--no-link", "", "Print no link, as a service should; owners get theirs from diecast link", &options.no_link},
      {"--audit-days", "N", "Keep audit records this long, or with 0 for good. It is remembered; at first 365",
       &options.audit_days},
      {"--metrics-secret-file", "FILE", "The secret in it opens /metrics, also while the database is away",
       &options.metrics_secret_file},
      log_format_option(),
      log_level_option(),
      {"--drain", "SECONDS", "After SIGTERM, go on serving this long, so that a load balancer can turn away first",
       &options.drain_s}};

  std::vector<Option> all = showing;
  for (const std::vector<Option>& part :
       {under_heading("Network", network), opening, under_heading("Limits", limits), under_heading("Library", library),
        under_heading("As a service", service), under_heading("Sign-in", sign_in_options(options.sign_in))}) {
    all = join_options(std::move(all), part);
  }
  return all;
}

void settle(ServeOptions& options) {
  log_as_a_server();
  constexpr double kYearMinutes = 365.0 * 24 * 60;
  if (options.max_viewers == 0) throw InputError("--max-viewers takes at least 1");
  if (options.max_total_viewers == 0) throw InputError("--max-total-viewers takes at least 1");
  if (options.idle_minutes <= 0 || options.idle_minutes > kYearMinutes) {
    throw InputError(fmt::format("--idle-minutes takes more than 0, and at most {}", kYearMinutes));
  }
  if (options.drain_s < 0 || options.drain_s > 3600) throw InputError("--drain takes 0 to 3600 seconds");
  if (options.places.empty()) options.places.emplace_back();
  if (makes_a_library(options.places)) check_library(options);
}

}  // namespace diecast
