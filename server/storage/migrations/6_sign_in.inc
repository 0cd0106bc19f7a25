// A library's code makes owners of its places, each of which is the canonical path of a folder or a file.
"CREATE TABLE place_codes (hash TEXT NOT NULL, place TEXT NOT NULL, expires BIGINT NOT NULL, PRIMARY KEY (hash, place))",
R"(CREATE TABLE place_owners (person TEXT NOT NULL REFERENCES browsers ON DELETE CASCADE, place TEXT NOT NULL,
                              PRIMARY KEY (person, place)))",
R"(CREATE TABLE libraries (host TEXT NOT NULL, url TEXT NOT NULL, process BIGINT NOT NULL, place TEXT NOT NULL,
                           PRIMARY KEY (host, url, place)))",
// `role` is 0 for a token that only reads metrics.
R"(CREATE TABLE tokens (id TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, label TEXT NOT NULL, role BIGINT NOT NULL,
                        created BIGINT NOT NULL, expires BIGINT NOT NULL, revoked BIGINT NOT NULL))",
R"(CREATE TABLE token_places (token TEXT NOT NULL REFERENCES tokens ON DELETE CASCADE, place TEXT NOT NULL,
                              PRIMARY KEY (token, place)))",
// It refers to nothing, so that it outlives what it is about. `path` is the layout's at the time.
R"(CREATE TABLE audit (at_us BIGINT NOT NULL, id TEXT NOT NULL, deed TEXT NOT NULL, person TEXT NOT NULL,
                       who TEXT NOT NULL, role TEXT NOT NULL, link TEXT NOT NULL, address TEXT NOT NULL,
                       layout TEXT NOT NULL, path TEXT NOT NULL, what TEXT NOT NULL, PRIMARY KEY (at_us, id)))",
"CREATE INDEX audit_by_person ON audit (person, at_us)",
// At most one row.
"CREATE TABLE audit_retention (id BIGINT PRIMARY KEY, days BIGINT NOT NULL)",
