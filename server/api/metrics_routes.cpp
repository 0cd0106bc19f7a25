#include "server/api/metrics_routes.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "server/access/access.h"
#include "server/access/holdings.h"
#include "server/access/secret_file.h"
#include "server/lobby/lobby.h"
#include "server/metrics/meters.h"
#include "server/metrics/process_usage.h"
#include "server/site/site.h"

namespace diecast {
namespace {

using prometheus::MetricType;

/// Figures that are kept elsewhere, as they are at one scrape.
class Readings {
public:
  /// A name that ends in "_total" is a counter's. Further labels of one name must follow at once.
  template <class Number>
  void add(const std::string& name, const std::string& help, Number value,
           std::vector<prometheus::ClientMetric::Label> labels = {}) {
    if (families.empty() || families.back().name != name) {
      families.push_back({name, help, name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge, {}});
    }
    prometheus::ClientMetric& metric = families.back().metric.emplace_back();
    metric.label = std::move(labels);
    metric.counter.value = metric.gauge.value = static_cast<double>(value);
  }

  std::vector<prometheus::MetricFamily> families;
};

void read_rooms(const Rooms& rooms, Readings& readings) {
  const std::vector<std::shared_ptr<Lobby>> lobbies = rooms.lobbies();
  const size_t open =
      std::ranges::count_if(lobbies, [](const auto& lobby) { return lobby->room().revision() != nullptr; });
  readings.add("diecast_viewers", "Connected pages.", rooms.viewer_count());
  readings.add("diecast_rooms", "Layouts in memory, or on their way.", open, {{"state", "open"}});
  readings.add("diecast_rooms", "", lobbies.size() - open, {{"state", "loading"}});

  const Rooms::Counts counts = rooms.counts();
  readings.add("diecast_layouts_loaded_total", "Layouts opened, not counting reloads.", counts.loaded);
  readings.add("diecast_loading_seconds_total", "The time that those took.", counts.loading_s);
  readings.add("diecast_layouts_failed_total", "Layouts that could not be opened.", counts.failed);
  readings.add("diecast_layouts_evicted_total", "Idle layouts that have been freed.", counts.left);

  const Residents::Usage usage = rooms.residents().usage();
  readings.add("diecast_host_memory_bytes", "Taken by layouts.", usage.host_bytes);
  readings.add("diecast_host_memory_budget_bytes", "What they may take.", usage.host_budget_bytes);
  readings.add("diecast_gpu_memory_bytes", "Taken by layouts on the GPU.", usage.gpu_bytes);
  readings.add("diecast_gpu_memory_budget_bytes", "What they may take, once one has been loaded.",
               usage.gpu_budget_bytes);
}

void read_database(const Database& database, Readings& readings) {
  const Database::Health health = database.health();
  readings.add("diecast_database_up", "0 while the database cannot be reached.", health.reachable);
  readings.add("diecast_database_outages_total", "Times that it went away.", health.outages);
  readings.add("diecast_database_queued_writes", "Writes that wait for it, such as revocations.",
               database.queued_writes().size());
  readings.add("diecast_database_failures_total", "Jobs that failed.", health.failed_reads, {{"kind", "read"}});
  readings.add("diecast_database_failures_total", "", health.failed_writes, {{"kind", "write"}});
}

/// Under the names that Prometheus's own clients use.
void read_process(int64_t started_unix_s, Readings& readings) {
  const ProcessUsage usage = process_usage();
  readings.add("process_start_time_seconds", "Since 1970.", started_unix_s);
  readings.add("process_cpu_seconds_total", "User and system time.", usage.cpu_s);
  readings.add("process_resident_memory_bytes", "Resident memory.", usage.resident_bytes);
  readings.add("process_open_fds", "Open descriptors.", usage.descriptors);
  readings.add("process_max_fds", "The limit on those.", usage.max_descriptors);
  readings.add("process_threads", "Threads.", usage.threads);
  readings.add("diecast_build_info", "Always 1.", 1, {{"version", DIECAST_VERSION}});
}

void check_holdings(Site& site, const Applicant& applicant) {
  const Holdings holdings = holdings_of(site.access.database(), applicant);
  if (holdings.person.empty())
    throw HttpError(401, "Send the secret of --metrics-secret-file, or a token for metrics.");
  const auto owns = [&](const std::string& place) {
    return holdings.role(site.catalogue.is_library() ? "" : site.catalogue.all()->at(0).id, place) == Role::kOwner;
  };
  if (!holdings.reads_metrics && !std::ranges::all_of(site.catalogue.places(), owns)) {
    throw HttpError(403, "Metrics take a token that is made for them, or owning all that is served.");
  }
}

}  // namespace

void add_metrics_routes(Site& site, const std::string& secret_file) {
  std::optional<SharedSecret> secret;
  if (!secret_file.empty()) secret.emplace("--metrics-secret-file", secret_file);
  site.on_answered = [](const std::string& route, unsigned status) {
    count_answer(route, status);
    spdlog::debug("Answered {} with {}", route.empty() ? "another address" : route, status);
  };
  site.add({"GET", "/metrics",
            [&site, secret, started_unix_s = unix_now_s()](const HttpRequest& /*request*/, const Applicant& applicant) {
              if (!secret || !secret->matches(applicant.credential)) check_holdings(site, applicant);
              Readings readings{read_meters()};
              read_rooms(site.rooms, readings);
              read_database(site.access.database(), readings);
              read_process(started_unix_s, readings);
              return HttpResponse{200,
                                  {{"content-type", "text/plain; version=0.0.4; charset=utf-8"}},
                                  prometheus::TextSerializer().Serialize(readings.families)};
            }});
}

}  // namespace diecast
