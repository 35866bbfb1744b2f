-- What Rondo creates in SQLite on first use. Times are microseconds since 1970.

CREATE TABLE IF NOT EXISTS rondo_lock (
    name TEXT PRIMARY KEY,
    owner TEXT NOT NULL DEFAULT '',
    held_until INTEGER NOT NULL DEFAULT 0,
    fence INTEGER NOT NULL DEFAULT 0,
    last_occurrence INTEGER NOT NULL DEFAULT 0,
    running_until INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS rondo_task (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused, or a late node could delete a new task
    kind TEXT NOT NULL,
    state INTEGER NOT NULL DEFAULT 0, -- 0 waiting, 1 suspected of crashes, 2 finished, 3 failed
    run_at INTEGER NOT NULL, -- when it is due, or its claim ends, or its key expires, or it failed
    owner INTEGER, -- of the claim
    attempts INTEGER NOT NULL DEFAULT 0,
    crashes INTEGER NOT NULL DEFAULT 0,
    put_at INTEGER NOT NULL,
    key BLOB,
    error BLOB,
    context BLOB NOT NULL, -- keys and values in turn, each ending in a zero byte
    payload BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS rondo_task_due ON rondo_task (kind, state, run_at);
CREATE UNIQUE INDEX IF NOT EXISTS rondo_task_key ON rondo_task (kind, key) WHERE key IS NOT NULL;
CREATE INDEX IF NOT EXISTS rondo_task_failed ON rondo_task (id) WHERE state = 3;

CREATE TABLE IF NOT EXISTS rondo_format (version INTEGER PRIMARY KEY);
INSERT INTO rondo_format SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM rondo_format);
