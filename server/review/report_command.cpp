#include <fmt/core.h>

#include <functional>

#include "layout/error.h"
#include "server/base/arguments.h"
#include "server/base/file_version.h"
#include "server/chip/open_chip.h"
#include "server/review/area_print.h"
#include "server/review/reports.h"
#include "server/review/thread.h"
#include "server/storage/data_folder.h"

namespace diecast {
namespace {

using Format = wire::ReportRequest::Format;

struct ReportJob {
  ChipOptions chip_options;
  std::string data;
  std::string database;
  std::string output;
  std::string format;
  bool open_only = false;
  std::vector<std::string> markers;
  std::unique_ptr<const Chip> chip;  ///< Kept here so that the process ends without taking it apart.
};

Format format_of(const ReportJob& job) {
  const std::string suffix = lower_case(std::filesystem::path(job.output).extension().string());
  const std::string name = !job.format.empty() ? lower_case(job.format) : suffix.empty() ? "html" : suffix.substr(1);
  const std::map<std::string, Format> formats = {{"html", wire::ReportRequest::HTML},
                                                 {"csv", wire::ReportRequest::CSV},
                                                 {"json", wire::ReportRequest::JSON},
                                                 {"lyrdb", wire::ReportRequest::LYRDB}};
  const auto found = formats.find(name);
  if (found == formats.end()) throw InputError(fmt::format("a report is html, csv, json or lyrdb, not \"{}\"", name));
  check_output_file(job.output, name, {'.' + name});
  return found->second;
}

void check_overwrites_no_input(const ReportJob& job) {
  std::vector<std::string> inputs = job.markers;
  inputs.push_back(job.chip_options.file);
  for (const std::string& input : inputs) {
    std::error_code ignored;
    if (std::filesystem::equivalent(job.output, input, ignored)) {
      throw InputError(job.output + ": the report would overwrite a file that it is made from");
    }
  }
}

void write_out(const std::string& path, const std::string& bytes) {
  if (path.empty()) return fmt::print("{}", bytes);
  write_output_file(path, bytes);
}

std::shared_ptr<const Chip> open_side(Database& database, const std::string& id) {
  if (id == Sides::kSelf) return nullptr;
  for (const StoredLayout& layout : stored_layouts(database)) {
    if (layout.id == id) return read_chip({.file = layout.path});
  }
  throw InputError("only the server that was running had the version that it was compared with");
}

int run(ReportJob& job) {
  const Format format = format_of(job);
  check_overwrites_no_input(job);
  const std::string& file = job.chip_options.file;
  Database database(make_data_folder(job.data), job.database);
  const std::string layout_id = stored_layout_id(database, file);

  const FileVersion version(file);
  job.chip = format == wire::ReportRequest::HTML ? open_chip(job.chip_options) : read_chip(job.chip_options);
  const std::string sha256 = version.sha256();
  if (sha256.empty() || FileVersion(file).stamp() != version.stamp()) {
    throw InputError(file + ": the file changed while it was being read");
  }

  Notebook notebook(database, layout_id);
  notebook.refresh();
  const Grant everything;
  everything.sides->set({.all = true});
  Audience audience(everything, nullptr, sha256, notebook.revisions());
  audience.renamed = std::make_shared<const RenamedTop>(job.chip->layout, notebook.top_cells());
  audience.area_changes = std::make_shared<const AreaChanges>(
      check_areas(*job.chip, audience.renamed->updated(unchecked_comments(notebook, sha256, {})), {}));
  Record record = make_record(*job.chip, notebook, audience);
  if (job.open_only) record.keep_comments(std::not_fn(is_resolved));
  if (reports_markers(format)) record.markers = summarize_markers(database, layout_id, job.chip->layout, job.markers);
  for (const MarkerSummary& markers : record.markers) {
    if (!markers.problem.empty()) fmt::print(stderr, "diecast: {}: {}\n", markers.file, markers.problem);
  }
  write_out(job.output, report_as(format, record, {*job.chip, std::bind_front(open_side, std::ref(database))}));
  return 0;
}

}  // namespace

Command report_command() {
  const auto job = std::make_shared<ReportJob>();
  return {
      "report", "Write a layout's review as an HTML report with pictures, CSV, JSON or a .lyrdb",
      join_options({{"-o,--output", "OUT", "The file to write; by default standard output", &job->output},
                    {"--format", "html|csv|json|lyrdb", "By default the suffix of OUT, or html", &job->format},
                    {"--open", "", "Leave out resolved comments", &job->open_only},
                    {"--markers", "FILE", "DRC results to sum up, besides stored ones. May be repeated", &job->markers},
                    data_option(job->data),
                    database_option(job->database)},
                   chip_options(job->chip_options, true)),
      [job] { return run(*job); }};
}

}  // namespace diecast
