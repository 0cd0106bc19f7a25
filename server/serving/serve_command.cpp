#include <fmt/ranges.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <cstdio>
#include <future>
#include <thread>

#include "layout/error.h"
#include "server/access/access.h"
#include "server/access/audit_keeper.h"
#include "server/access/certificate.h"
#include "server/api/metrics_routes.h"
#include "server/base/arguments.h"
#include "server/serving/doorbell.h"
#include "server/serving/serve_options.h"
#include "server/serving/site_features.h"
#include "server/serving/venue.h"
#include "server/serving/welcome.h"
#include "server/site/site.h"
#include "server/storage/data_folder.h"
#include "server/storage/postgres.h"

namespace diecast {
namespace {

using namespace std::chrono_literals;

std::vector<EncoderRow> encoders_named(const std::string& choice) {
  const std::string name = lower_case(choice);
  std::vector<EncoderRow> rows = encoder_table();
  if (name != "auto") std::erase_if(rows, [&](const EncoderRow& row) { return row.name != name; });
  if (rows.empty() && name != "jpeg") {
    throw InputError(
        fmt::format("--encoder takes auto, h264_nvenc, h264_vaapi, x264, libx264 or jpeg, not \"{}\"", choice));
  }
  return rows;
}

/// Its device opens while the database does.
std::shared_ptr<Residents> make_residents(const ServeOptions& options) {
  auto residents = std::make_shared<Residents>(
      Residents::Options{options.chip.limits, parse_device(options.chip.device), options.max_gpu_mb});
  residents->device();
  return residents;
}

/// Each viewer takes a descriptor, and the usual soft limit is 1,024.
void raise_descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

void wait_while(std::chrono::duration<double> patience, const std::function<bool()>& condition) {
  for (const auto end = std::chrono::steady_clock::now() + patience;
       condition() && std::chrono::steady_clock::now() < end;) {
    std::this_thread::sleep_for(2ms);
  }
}

/// A running server. It is never destroyed: a draw cannot be interrupted, and Ctrl-C must not wait. `run_program` ends
/// the process without tearing any library down under its threads.
class Server {
public:
  explicit Server(const ServeOptions& options)
      : options_(options),
        residents_(make_residents(options)),
        untried_encoders_(encoders_named(options.encoder)),
        data_folder_(make_data_folder(options.data)),
        venue_(choose_venue(options, data_folder_)),
        access_(data_folder_, options.database),
        transport_(venue_.transport),
        catalogue_(access_, catalogue_options()),
        rooms_(access_, catalogue_, rooms_options()),
        site_(access_, catalogue_, rooms_,
              {.assets = web_assets(), .public_url = options.public_url, .address = venue_.url(transport_.port())}),
        welcome_(site_, options_),
        audit_keeper_(access_.database(), options.audit_days) {
    site_.readiness_checks.emplace_back([] { return Doorbell::signalled() ? "The server is stopping." : ""; });

    add_site_features(site_);
    add_sign_in(site_, options.sign_in);
    add_metrics_routes(site_, options.metrics_secret_file);
  }

  int run() {
    Doorbell::install();
    raise_descriptor_limit();
    catalogue_.is_library() ? try_gpu() : start_loading();
    if (going_on()) open_doors();
    while (going_on()) Doorbell::wait();
    if (Doorbell::terminated) drain();

    transport_.shut_down();
    // Time for close frames to leave, but not for a stalled viewer to answer.
    wait_while(200ms, [&] { return rooms_.viewer_count() > 0; });
    for (const std::string& name : access_.database().queued_writes()) spdlog::error("Not in the database: {}", name);
    if (failed_) std::rethrow_exception(failure_);
    return 0;
  }

private:
  [[nodiscard]] Catalogue::Options catalogue_options() const {
    const std::string uploads = options_.uploads.empty() ? (data_folder_ / kUsualUploads).string() : options_.uploads;
    return {.places = options_.places,
            .upload_folder = options_.upload_quota_mb == 0 ? "" : uploads,
            .data_folder = data_folder_,
            .upload_quota_bytes = uint64_t{options_.upload_quota_mb} << 20};
  }

  [[nodiscard]] Rooms::Options rooms_options() {
    std::error_code ignored;
    return {.chip = options_.chip,
            .residents = residents_,
            .encoders = encoders_.get_future(),
            .max_viewers = options_.max_viewers,
            .max_total_viewers = options_.max_total_viewers,
            .idle_life = std::chrono::ceil<std::chrono::milliseconds>(options_.idle_minutes * 1min),
            .marker_files = options_.markers,
            .compare_folder = std::filesystem::is_directory(options_.compare, ignored) ? options_.compare : "",
            .address = venue_.url(transport_.port())};
  }

  [[nodiscard]] bool going_on() const { return !failed_ && !Doorbell::signalled(); }

  /// A library that must have a GPU and has none would otherwise look ready, and fail each layout.
  void try_gpu() {
    if (parse_device(options_.chip.device) != DeviceChoice::kGpu) return;
    const Renderer trial(Layout(), residents_->device());
  }

  /// A single layout is loaded at once, and the server ends if it cannot be.
  void start_loading() {
    rooms_.on_progress = [this] { std::call_once(under_way_, Doorbell::ring); };
    rooms_.on_failed = [this](std::exception_ptr failure) {
      failure_ = std::move(failure);
      failed_ = true;
      Doorbell::ring();
    };
    rooms_.open(catalogue_.all()->at(0).id);
    // Once reading is under way, the file is there and is a layout. A moment more catches a small one that is broken.
    Doorbell::wait();
    wait_while(100ms, [&] { return going_on() && rooms_.counts().loaded == 0; });
  }

  void open_doors() {
    if (untried_encoders_.size() == 1 && working_encoders(untried_encoders_).empty()) {
      throw InputError(fmt::format("--encoder: {} does not work on this machine", untried_encoders_.front().name));
    }
    const bool is_named = untried_encoders_.size() <= 1;
    if (is_named) use_encoders(untried_encoders_);
    const std::string greeting = welcome_.open();
    transport_.serve(site_);
    if (venue_.transport.spare_ports > 0 && transport_.port() != venue_.transport.port) {
      spdlog::info("Port {} is taken, so this server has {}", venue_.transport.port, transport_.port());
    }
    if (const auto& tls = venue_.transport.tls) {
      spdlog::info("Certificate fingerprint (SHA-256): {}", certificate_fingerprint(tls->certificate));
    }
    if (venue_.hosts.size() > 1 || greeting.empty()) {
      spdlog::info("Listening on port {} of {}", transport_.port(), fmt::join(venue_.hosts, ", "));
    }
    fmt::print("{}", greeting);
    std::fflush(stdout);
    if (is_named) return;
    encoder_trial_ = std::jthread([this] {
      // While libraries and drivers load, no thread can start, so a viewer who comes at once is served before that.
      // Nothing can signal that none is coming, and waiting for one would put the trial in the way of each.
      std::this_thread::sleep_for(300ms);
      use_encoders(working_encoders(untried_encoders_));
    });
  }

  void use_encoders(const std::vector<EncoderRow>& rows) {
    spdlog::info("Encoding with {}", rows.empty() ? "JPEG" : rows.front().name);
    encoders_.set_value(rows);
  }

  /// Viewers' pages connect again by themselves and repeat what was not acknowledged, but a script's request would be
  /// lost, and so would a queued write if the data folder goes with the container.
  void drain() {
    constexpr auto kErrandPatience = 25s;
    if (options_.drain_s > 0 || transport_.errands() > 0) spdlog::info("Draining");
    wait_while(options_.drain_s * 1s, [] { return !Doorbell::interrupted; });
    transport_.shut_down();
    wait_while(kErrandPatience, [&] {
      return !Doorbell::interrupted && (transport_.errands() > 0 || !access_.database().queued_writes().empty());
    });
  }

  const ServeOptions options_;
  const std::shared_ptr<Residents> residents_;
  const std::vector<EncoderRow> untried_encoders_;
  std::promise<std::vector<EncoderRow>> encoders_;
  const std::filesystem::path data_folder_;
  const Venue venue_;
  Access access_;
  Transport transport_;
  Catalogue catalogue_;
  Rooms rooms_;
  Site site_;
  Welcome welcome_;
  AuditKeeper audit_keeper_;
  std::once_flag under_way_;
  std::exception_ptr failure_;
  std::atomic<bool> failed_ = false;
  std::jthread encoder_trial_;
};

}  // namespace

Command serve_command() {
  auto options = std::make_shared<ServeOptions>();
  return {"serve", "Show a layout, or folders of them, to browsers, and print the link", serve_options(*options),
          [options] {
            settle(*options);
            if (!options->database.empty()) wait_for_postgres(options->database, 60s);
            static auto* const server = new Server(*options);
            return server->run();
          }};
}

}  // namespace diecast
