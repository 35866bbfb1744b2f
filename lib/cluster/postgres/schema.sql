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

CREATE TABLE IF NOT EXISTS rondo_format (version integer PRIMARY KEY);
INSERT INTO rondo_format SELECT 1 WHERE NOT EXISTS (SELECT FROM rondo_format);
