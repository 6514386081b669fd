CREATE TABLE rigs (
    name        TEXT PRIMARY KEY,
    spec_path   TEXT NOT NULL,
    edges       TEXT NOT NULL,
    options     TEXT NOT NULL,
    environment BLOB,
    should_run  INTEGER NOT NULL
) STRICT;

-- Resolved seats by content hash, so that snapshots share them.
CREATE TABLE definitions (
    hash TEXT PRIMARY KEY,
    seat TEXT NOT NULL
) STRICT;

CREATE TABLE seats (
    rig          TEXT NOT NULL REFERENCES rigs ON DELETE CASCADE,
    id           TEXT NOT NULL,
    position     INTEGER NOT NULL,
    runtime      TEXT NOT NULL,
    cwd          TEXT NOT NULL,
    definition   TEXT NOT NULL REFERENCES definitions,
    is_dropped   INTEGER NOT NULL DEFAULT 0,
    is_parked    INTEGER NOT NULL DEFAULT 0,
    has_run      INTEGER NOT NULL DEFAULT 0,
    -- Not a foreign key: a seat whose conversation was forgotten must not pass for a new one.
    occupant     TEXT,
    launch       TEXT,
    launch_notes TEXT,
    settled      TEXT,
    checks       TEXT,
    surroundings TEXT,
    PRIMARY KEY (rig, id)
) STRICT;

CREATE TABLE conversations (
    token       TEXT PRIMARY KEY,
    -- Answers for the conversation once no seat does.
    first_rig   TEXT,
    runtime     TEXT NOT NULL,
    place       TEXT NOT NULL,
    baseline    TEXT,
    tally       TEXT NOT NULL DEFAULT '{}',
    main_file   TEXT,
    divergence  TEXT,
    was_busy    INTEGER NOT NULL DEFAULT 0,
    recorded_at INTEGER NOT NULL
) STRICT;

CREATE TABLE occupancies (
    rig         TEXT NOT NULL,
    seat        TEXT NOT NULL,
    token       TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    was_running INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (rig, seat, token),
    FOREIGN KEY (rig, seat) REFERENCES seats ON DELETE CASCADE
) STRICT;

CREATE TABLE file_marks (
    rig  TEXT NOT NULL REFERENCES rigs ON DELETE CASCADE,
    path TEXT NOT NULL,
    mark TEXT NOT NULL,
    PRIMARY KEY (rig, path)
) STRICT;

CREATE TABLE git_marks (
    rig  TEXT NOT NULL REFERENCES rigs ON DELETE CASCADE,
    root TEXT NOT NULL,
    mark TEXT NOT NULL,
    PRIMARY KEY (rig, root)
) STRICT;

CREATE TABLE snapshots (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    rig        TEXT NOT NULL REFERENCES rigs ON DELETE CASCADE,
    kind       TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    checksum   TEXT NOT NULL,
    content    TEXT NOT NULL
) STRICT;
CREATE INDEX snapshots_by_rig ON snapshots (rig, id);

CREATE TABLE attempts (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    rig         TEXT NOT NULL REFERENCES rigs ON DELETE CASCADE,
    process     TEXT NOT NULL,
    snapshot    INTEGER,
    started_at  INTEGER NOT NULL,
    finished_at INTEGER,
    result      TEXT
) STRICT;
CREATE INDEX attempts_by_rig ON attempts (rig, id);

CREATE TABLE receipts (
    attempt INTEGER NOT NULL REFERENCES attempts ON DELETE CASCADE,
    seat    TEXT NOT NULL,
    status  TEXT NOT NULL,
    reason  TEXT,
    token   TEXT,
    digest  TEXT NOT NULL,
    PRIMARY KEY (attempt, seat)
) STRICT, WITHOUT ROWID;

CREATE TABLE events (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    at     INTEGER NOT NULL,
    kind   TEXT NOT NULL,
    rig    TEXT,
    seat   TEXT,
    reason TEXT,
    detail TEXT NOT NULL
) STRICT;

CREATE TABLE secrets (
    name   TEXT PRIMARY KEY,
    value  BLOB NOT NULL,
    set_at INTEGER NOT NULL
) STRICT;
