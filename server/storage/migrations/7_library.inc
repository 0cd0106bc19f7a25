// `version` is that of the file. `picture` is a WebP image in base 64; without it or a `problem`, the layout took too
// much memory. `made` is in milliseconds.
R"(CREATE TABLE thumbnails (layout TEXT PRIMARY KEY REFERENCES layouts, version TEXT NOT NULL, made BIGINT NOT NULL,
                            width_nm BIGINT NOT NULL, height_nm BIGINT NOT NULL, problem TEXT NOT NULL,
                            picture TEXT NOT NULL))",
"CREATE INDEX thumbnails_by_age ON thumbnails (made)",
