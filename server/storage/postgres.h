#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "server/storage/engine.h"

namespace diecast {

/// Holds up to four connections. Once the database has refused one, or has been silent for the URL's
/// `connect_timeout`, it is away: jobs fail at once, and a thread looks for it four times a second.
/// Throws `InputError` if it cannot be reached now.
std::unique_ptr<Engine> open_postgres(const std::string& url);

/// Returns once a PostgreSQL at `url` takes connections, or `patience` has run out.
void wait_for_postgres(const std::string& url, std::chrono::seconds patience);

}  // namespace diecast
