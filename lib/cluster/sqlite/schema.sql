-- What Rondo creates in SQLite on first use. Times are microseconds since 1970.

CREATE TABLE IF NOT EXISTS rondo_lock (
    name TEXT PRIMARY KEY,
    owner TEXT NOT NULL DEFAULT '',
    held_until INTEGER NOT NULL DEFAULT 0,
    fence INTEGER NOT NULL DEFAULT 0,
    last_occurrence INTEGER NOT NULL DEFAULT 0,
    running_until INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS rondo_format (version INTEGER PRIMARY KEY);
INSERT INTO rondo_format SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM rondo_format);
