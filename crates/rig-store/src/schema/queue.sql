-- Work items. One belongs to its owner's rig, and outlives the seats that it names.
CREATE TABLE items (
    number         INTEGER PRIMARY KEY AUTOINCREMENT,
    id             TEXT NOT NULL UNIQUE,
    rig            TEXT NOT NULL REFERENCES rigs ON DELETE CASCADE,
    seat           TEXT NOT NULL,
    -- Both null for the person.
    source_rig     TEXT,
    source_seat    TEXT,
    priority       TEXT NOT NULL,
    summary        TEXT NOT NULL,
    tags           TEXT NOT NULL,
    chain          TEXT NOT NULL,
    created_at     INTEGER NOT NULL,
    updated_at     INTEGER NOT NULL,
    state          TEXT NOT NULL,
    claimed_at     INTEGER,
    blocked_on     TEXT,
    closure_reason TEXT,
    closure_target TEXT,
    successor      TEXT,
    body           TEXT NOT NULL,
    is_open        INTEGER GENERATED ALWAYS AS (state IN ('pending', 'in-progress', 'blocked'))
) STRICT;
CREATE INDEX items_by_owner ON items (is_open, rig, seat);

CREATE TABLE item_transitions (
    number     INTEGER PRIMARY KEY,
    item       TEXT NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    at         INTEGER NOT NULL,
    state      TEXT NOT NULL,
    blocked_on TEXT,
    actor      TEXT NOT NULL,
    note       TEXT
) STRICT;
CREATE INDEX item_transitions_by_item ON item_transitions (item, number);

CREATE TRIGGER item_transitions_are_append_only BEFORE UPDATE ON item_transitions
BEGIN
    SELECT RAISE(ABORT, 'the history of a work item is never rewritten');
END;
