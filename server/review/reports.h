#pragma once

#include "server/review/picturing.h"
#include "server/review/record.h"

namespace diecast {

/// One page that needs no other file and runs no script.
std::string html_report(const Record& record, const Picturing& picturing);

/// A row for each comment, as RFC 4180 has it, with a byte order mark. No text in it can run as a formula.
std::string csv_report(const Record& record);

std::string json_report(const Record& record);

/// A marker for each comment, in the category "open" or "resolved", and for each drawing, in "drawings".
std::string lyrdb_report(const Record& record);

inline bool reports_markers(wire::ReportRequest::Format format) {
  return format == wire::ReportRequest::HTML || format == wire::ReportRequest::JSON;
}

/// One of the above.
std::string report_as(wire::ReportRequest::Format format, const Record& record, const Picturing& picturing);

}  // namespace diecast
