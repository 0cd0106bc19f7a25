// Every name that a layout's main cell has had. Notes that were made under one of them follow it to the next.
"CREATE TABLE top_cells (layout TEXT NOT NULL REFERENCES layouts, name TEXT NOT NULL, PRIMARY KEY (layout, name))",
