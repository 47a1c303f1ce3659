-- Format version 1. Every statement runs unchanged on SQLite and on PostgreSQL.
-- Times are milliseconds since 1970.

-- One row. The id names the folder of this catalog's blobs, so that it never collects another's.
CREATE TABLE store (
    one BIGINT PRIMARY KEY,
    id TEXT NOT NULL
);

CREATE TABLE corpora (
    number BIGINT PRIMARY KEY,
    id TEXT UNIQUE, -- NULL while the corpus is being deleted
    profile TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    next_place BIGINT NOT NULL DEFAULT 0,
    changes BIGINT NOT NULL DEFAULT 0, -- counts the commits that changed items
    wanted_changes BIGINT NOT NULL DEFAULT 0, -- the count that an index has been requested for
    indexed_changes BIGINT NOT NULL DEFAULT 0, -- the count that the index reflects
    index_blob TEXT,
    size BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE items (
    corpus BIGINT NOT NULL,
    key BIGINT NOT NULL, -- the item's first place, kept when it is replaced
    id TEXT NOT NULL,
    place BIGINT NOT NULL, -- its segment's first place plus its slot there
    hash BIGINT NOT NULL,
    text TEXT NOT NULL,
    metadata TEXT NOT NULL,
    PRIMARY KEY (corpus, key),
    UNIQUE (corpus, id)
);

-- Items deleted while shards were queued, which those shards must not bring back.
CREATE TABLE withdrawals (
    corpus BIGINT NOT NULL REFERENCES corpora ON DELETE CASCADE,
    id TEXT NOT NULL,
    before_place BIGINT NOT NULL,
    PRIMARY KEY (corpus, id)
);

CREATE TABLE segments (
    corpus BIGINT NOT NULL REFERENCES corpora ON DELETE CASCADE,
    first_place BIGINT NOT NULL,
    records BIGINT NOT NULL,
    blob TEXT NOT NULL,
    PRIMARY KEY (corpus, first_place)
);

CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    corpus BIGINT NOT NULL REFERENCES corpora ON DELETE CASCADE,
    source TEXT NOT NULL,
    state TEXT NOT NULL,
    error TEXT NOT NULL DEFAULT '',
    created_at BIGINT NOT NULL,
    heard_at BIGINT NOT NULL,
    wanted_changes BIGINT NOT NULL DEFAULT 0,
    expected BIGINT NOT NULL,
    staged BIGINT NOT NULL DEFAULT 0,
    ingested BIGINT NOT NULL DEFAULT 0,
    unchanged BIGINT NOT NULL DEFAULT 0,
    shortened BIGINT NOT NULL DEFAULT 0,
    failed BIGINT NOT NULL DEFAULT 0,
    deleted BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX jobs_by_corpus ON jobs (corpus, state);

CREATE TABLE failures (
    job TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    position BIGINT NOT NULL,
    failure TEXT NOT NULL,
    PRIMARY KEY (job, position)
);

-- A shard to embed or, with first_place -1 and no job, an index to build.
CREATE TABLE tasks (
    corpus BIGINT NOT NULL REFERENCES corpora ON DELETE CASCADE,
    first_place BIGINT NOT NULL,
    job TEXT REFERENCES jobs ON DELETE CASCADE,
    blob TEXT,
    attempts BIGINT NOT NULL DEFAULT 0,
    holder TEXT NOT NULL DEFAULT '',
    leased_until BIGINT NOT NULL DEFAULT 0,
    queued_at BIGINT NOT NULL,
    PRIMARY KEY (corpus, first_place)
);

CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    corpus BIGINT NOT NULL REFERENCES corpora ON DELETE CASCADE,
    name TEXT NOT NULL,
    settings TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX sessions_by_corpus ON sessions (corpus);

CREATE TABLE events (
    session TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
    position BIGINT NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (session, position)
);
