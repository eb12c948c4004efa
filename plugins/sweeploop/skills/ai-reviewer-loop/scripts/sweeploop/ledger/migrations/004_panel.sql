-- The review panel. `pr` is a pull request's URL.

CREATE TABLE panel_pulls (
    pr TEXT PRIMARY KEY COLLATE NOCASE,
    repo TEXT NOT NULL COLLATE NOCASE,  -- as the settings spell it
    number INTEGER NOT NULL,
    title TEXT NOT NULL,
    author TEXT NOT NULL,
    head TEXT NOT NULL,
    checkout TEXT NOT NULL,             -- where our refs and worktrees are registered
    state TEXT NOT NULL DEFAULT 'OPEN', -- MERGED or CLOSED once those are gone
    closed_at REAL,
    consent TEXT,                       -- for a fork: read or run
    consent_head TEXT                   -- the one commit that may be run
);

CREATE TABLE panel_rounds (
    id INTEGER PRIMARY KEY,
    pr TEXT NOT NULL COLLATE NOCASE,
    number INTEGER NOT NULL,
    state TEXT NOT NULL,
    head TEXT NOT NULL,
    request INTEGER,                    -- the timeline event that this round answers
    requested_at REAL NOT NULL,
    picked INTEGER NOT NULL,            -- by the user, rather than the watcher
    forced INTEGER NOT NULL,            -- past max_rounds
    catch_ups INTEGER NOT NULL,         -- how often the head moved under it
    started_at REAL,
    ready_at REAL,
    ended_at REAL,
    trouble TEXT,                       -- JSON: code, message and fix
    review TEXT,                        -- JSON: the checked review
    url TEXT
);
CREATE INDEX panel_rounds_by_pr ON panel_rounds (pr);
CREATE UNIQUE INDEX panel_one_open_round ON panel_rounds (pr) WHERE ended_at IS NULL;

CREATE TABLE panel_turns (
    round INTEGER NOT NULL,
    role TEXT NOT NULL,                 -- reviewer or checker
    name TEXT NOT NULL,
    agent TEXT NOT NULL,
    state TEXT NOT NULL,                -- running, done, failed or skipped
    started_at REAL NOT NULL,
    finished_at REAL,
    head TEXT,                          -- what `draft` and `session` have seen
    model TEXT,
    session TEXT,
    draft TEXT,                         -- JSON
    input INTEGER NOT NULL,             -- tokens, over every try of this round
    cached INTEGER NOT NULL,
    output INTEGER NOT NULL,
    PRIMARY KEY (round, role, name)
);

CREATE TABLE panel_events (id INTEGER PRIMARY KEY, event TEXT NOT NULL);

CREATE TABLE panel_state (key TEXT PRIMARY KEY, value TEXT NOT NULL);
