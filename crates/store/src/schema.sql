-- The log. `body` is zlib-compressed JSON. `hash` is the SHA-256 of the previous row's hash
-- followed by this row's body.
CREATE TABLE events (
    seq  INTEGER PRIMARY KEY,
    tick INTEGER NOT NULL,
    body BLOB NOT NULL,
    hash BLOB NOT NULL
) STRICT;
CREATE INDEX events_by_tick ON events (tick);

-- The fold of the log up to and including `seq`, as zlib-compressed JSON.
CREATE TABLE snapshots (
    seq  INTEGER PRIMARY KEY REFERENCES events,
    tick INTEGER NOT NULL,
    body BLOB NOT NULL
) STRICT;

-- Commands as JSON. One is pending until a year in the log names its id.
CREATE TABLE inbox (
    id   INTEGER PRIMARY KEY,
    body TEXT NOT NULL
) STRICT;

-- The messages and button presses that have been acted on, so that none is acted on twice.
-- One more row ties the file to its write-ahead log: see stale_wal.rs.
CREATE TABLE sources (name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- Each collapse in the log, as zlib-compressed JSON, with its vector as little-endian 32-bit
-- floats. The vector is null until it has been embedded.
CREATE TABLE memories (
    id       INTEGER PRIMARY KEY,
    fall     BLOB NOT NULL,
    embedder TEXT,
    vector   BLOB
) STRICT;

CREATE TRIGGER events_are_never_changed BEFORE UPDATE ON events
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
CREATE TRIGGER events_are_never_removed BEFORE DELETE ON events
BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;
