#pragma once

#include <libpq-fe.h>

#include <functional>
#include <string>

#include "server/storage/database.h"

namespace diecast {

/// Opens `sql` on SOCI's PostgreSQL backend, wrapped so that a `std::string` may hold any bytes, as in SQLite.
/// PostgreSQL's text takes neither NUL nor invalid UTF-8, so each such byte is stored as the private character
/// U+10FE00 plus its value. Returns the connection, which `sql` owns. Throws `soci::soci_error`.
PGconn* open_postgres_session(soci::session& sql, const std::string& url, std::function<void()> before_statement);

}  // namespace diecast
