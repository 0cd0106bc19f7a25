#pragma once

#include <string>

namespace diecast {

class Site;

/// Adds /metrics, and counts the site's answers. It opens to a token that is made for that, to an owner of all that is
/// served, and to the secret in `secret_file` unless that is empty. Only the last needs no database. Throws
/// `InputError` if the file will not do.
void add_metrics_routes(Site& site, const std::string& secret_file);

}  // namespace diecast
