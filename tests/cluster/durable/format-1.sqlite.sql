-- Format 1, as Rondo wrote it, with a task in each state and three locks. The times were then moved
-- ten years back, and the end of the lock "held" a hundred years on. See format.c.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE rondo_lock (
    name TEXT PRIMARY KEY,
    owner TEXT NOT NULL DEFAULT '',
    held_until INTEGER NOT NULL DEFAULT 0,
    fence INTEGER NOT NULL DEFAULT 0,
    last_occurrence INTEGER NOT NULL DEFAULT 0,
    running_until INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
INSERT INTO rondo_lock VALUES('free','',0,1799061326257152,0,0);
INSERT INTO rondo_lock VALUES('held','ADDED:2027-01-04T11:15:27Z@vm:5179b9532019a9de36d7061cd84ea9bc',4952661357143643,1799061327143643,0,0);
INSERT INTO rondo_lock VALUES('job','',0,1799061326255248,1483701326250989,0);
CREATE TABLE rondo_task (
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
INSERT INTO rondo_task VALUES(1,'mail',2,10707073363111105,NULL,0,0,1483701326248638,X'66696e6973686564',NULL,X'',X'');
INSERT INTO rondo_task VALUES(2,'mail',3,1483701326256463,NULL,1,0,1483701326249159,X'6661696c6564',X'746865206d61696c626f782069732066756c6c',X'747261636500c3a900',X'0100000000ff27');
INSERT INTO rondo_task VALUES(3,'mail',0,1483704168973237,NULL,1,0,1483701326249559,NULL,X'747279206c61746572',X'747261636500c3a900',X'0200000000ff27');
INSERT INTO rondo_task VALUES(4,'mail',1,1483701327017993,3719630151685706061,0,2,1483701326465080,NULL,NULL,X'747261636500c3a900',X'0300000000ff27');
INSERT INTO rondo_task VALUES(5,'mail',0,1483701327016659,3719630151685706061,0,0,1483701326915631,NULL,NULL,X'747261636500c3a900',X'0400000000ff27');
INSERT INTO rondo_task VALUES(6,'mail',0,4637301327140564,NULL,0,0,1483701327140564,X'64656c61796564',NULL,X'747261636500c3a900',X'0500000000ff27');
INSERT INTO rondo_task VALUES(7,'mail',0,1483701327142913,NULL,0,0,1483701327142913,NULL,NULL,X'747261636500c3a900',X'0600000000ff27');
CREATE TABLE rondo_format (version INTEGER PRIMARY KEY);
INSERT INTO rondo_format VALUES(1);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('rondo_task',7);
CREATE INDEX rondo_task_due ON rondo_task (kind, state, run_at);
CREATE UNIQUE INDEX rondo_task_key ON rondo_task (kind, key) WHERE key IS NOT NULL;
CREATE INDEX rondo_task_failed ON rondo_task (id) WHERE state = 3;
COMMIT;
