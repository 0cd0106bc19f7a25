#pragma once

#include <nlohmann/json_fwd.hpp>

#include "server/review/record.h"

// What the JSON report and the HTTP API spell alike.

namespace diecast {

/// "2027-01-02T15:04:05Z".
std::string iso_time(double unix_s);

nlohmann::ordered_json box_json(const wire::BoxUm& box);

/// `note` must have its view.
nlohmann::ordered_json note_json(const Record& record, const wire::Note& note);

}  // namespace diecast
