-- A `data` column holds the JSON of the type that the table is named for; the other columns only find rows.

CREATE TABLE projects (
    path TEXT PRIMARY KEY,
    used_at INTEGER NOT NULL
) STRICT;

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    run TEXT,
    is_busy INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    data TEXT NOT NULL,
    setup TEXT NOT NULL,
    -- The engine's own id for the conversation.
    native TEXT
) STRICT;
CREATE INDEX sessions_of_project ON sessions (project, updated_at, id) WHERE run IS NULL;
CREATE INDEX native_sessions ON sessions (project, native, id) WHERE native IS NOT NULL;
CREATE INDEX busy_sessions ON sessions (id) WHERE is_busy;

CREATE TABLE turns (
    session TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (session, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    session TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    is_open INTEGER NOT NULL,
    data TEXT NOT NULL,
    UNIQUE (session, position)
) STRICT;
CREATE INDEX open_items ON items (session) WHERE is_open;

-- The headline is a view of the run's events, written with them.
CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    is_open INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    headline TEXT NOT NULL
) STRICT;
CREATE INDEX runs_of_project ON runs (project, created_at);
CREATE INDEX open_runs ON runs (id) WHERE is_open;

CREATE TABLE run_events (
    sequence INTEGER PRIMARY KEY,
    run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    at INTEGER NOT NULL,
    data TEXT NOT NULL
) STRICT;
CREATE INDEX events_of_run ON run_events (run, sequence);

-- What a person has allowed for good.
CREATE TABLE rules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL,
    owner TEXT NOT NULL,
    reach TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    data TEXT NOT NULL
) STRICT;
CREATE INDEX rules_of_project ON rules (project, owner);

-- Browsers' credentials, as SHA-256.
CREATE TABLE credentials (
    hash BLOB PRIMARY KEY,
    created_at INTEGER NOT NULL
) STRICT;
