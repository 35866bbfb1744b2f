-- What Rondo creates in PostgreSQL on first use. Its own times are microseconds since 1970.

-- As ShedLock has it. Never delete a row: ShedLock remembers that it exists.
CREATE TABLE IF NOT EXISTS shedlock (
    name varchar(64) PRIMARY KEY,
    lock_until timestamp NOT NULL,
    locked_at timestamp NOT NULL,
    locked_by varchar(255) NOT NULL
);

CREATE TABLE IF NOT EXISTS rondo_lock (
    name varchar(64) PRIMARY KEY,
    owner varchar(255) NOT NULL DEFAULT '',
    fence bigint NOT NULL DEFAULT 0,
    last_occurrence bigint NOT NULL DEFAULT 0,
    running_until bigint NOT NULL DEFAULT 0
);

CREATE TABLE IF NOT EXISTS rondo_task (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind text COLLATE "C" NOT NULL,
    state smallint NOT NULL DEFAULT 0, -- 0 waiting, 1 suspected of crashes, 2 finished, 3 failed
    run_at bigint NOT NULL, -- when it is due, or its claim ends, or its key expires, or it failed
    owner bigint, -- of the claim
    attempts integer NOT NULL DEFAULT 0,
    crashes integer NOT NULL DEFAULT 0,
    put_at bigint NOT NULL,
    key bytea,
    error bytea,
    context bytea NOT NULL, -- keys and values in turn, each ending in a zero byte
    payload bytea NOT NULL
);
CREATE INDEX IF NOT EXISTS rondo_task_due ON rondo_task (kind, state, run_at);
CREATE UNIQUE INDEX IF NOT EXISTS rondo_task_key ON rondo_task (kind, key) WHERE key IS NOT NULL;
CREATE INDEX IF NOT EXISTS rondo_task_failed ON rondo_task (id) WHERE state = 3;

CREATE TABLE IF NOT EXISTS rondo_format (version integer PRIMARY KEY);
INSERT INTO rondo_format SELECT 1 WHERE NOT EXISTS (SELECT FROM rondo_format);
