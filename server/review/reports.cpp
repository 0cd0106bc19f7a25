#include "server/review/reports.h"

namespace diecast {

std::string report_as(wire::ReportRequest::Format format, const Record& record, const Picturing& picturing) {
  switch (format) {
    case wire::ReportRequest::CSV:
      return csv_report(record);
    case wire::ReportRequest::JSON:
      return json_report(record);
    case wire::ReportRequest::LYRDB:
      return lyrdb_report(record);
    default:
      return html_report(record, picturing);
  }
}

}  // namespace diecast
