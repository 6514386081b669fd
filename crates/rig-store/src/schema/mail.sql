-- Messages between seats. A settled one keeps only the start of its text, and its hash.
CREATE TABLE messages (
    number     INTEGER PRIMARY KEY AUTOINCREMENT,
    rig        TEXT NOT NULL,
    seat       TEXT NOT NULL,
    id         TEXT NOT NULL,
    kind       TEXT NOT NULL,
    sender     TEXT NOT NULL,
    stamp      TEXT NOT NULL,
    launch     TEXT,
    is_once    INTEGER NOT NULL,
    status     TEXT NOT NULL,
    reason     TEXT,
    handover   TEXT,
    posted_at  INTEGER NOT NULL,
    settled_at INTEGER,
    preview    TEXT NOT NULL,
    digest     BLOB NOT NULL,
    text       TEXT,
    UNIQUE (rig, seat, id),
    FOREIGN KEY (rig, seat) REFERENCES seats ON DELETE CASCADE
) STRICT;
CREATE INDEX messages_waiting ON messages (rig, seat) WHERE settled_at IS NULL;
CREATE INDEX messages_of_launches ON messages (rig, seat) WHERE launch NOT NULL;
CREATE INDEX messages_failed ON messages (rig, seat) WHERE status = 'failed';
