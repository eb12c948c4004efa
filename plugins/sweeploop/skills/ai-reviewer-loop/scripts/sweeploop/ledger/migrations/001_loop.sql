-- `pr` is a pull request's URL. Times are seconds since the epoch. These tables name no person and hold no token.

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    pr TEXT NOT NULL COLLATE NOCASE,
    repo TEXT NOT NULL COLLATE NOCASE,
    checkout TEXT NOT NULL,
    branch TEXT NOT NULL,           -- the local one
    head_branch TEXT NOT NULL,      -- the pull request's
    start_head TEXT NOT NULL,
    start_size INTEGER NOT NULL,    -- lines in the diff
    untracked TEXT NOT NULL,        -- JSON: files that predate the run
    options TEXT NOT NULL,          -- JSON: flags that hold for the whole run
    team_settings TEXT,             -- kept for the hook, which has no network
    started_at REAL NOT NULL,
    finished_at REAL,
    outcome TEXT,
    waited REAL NOT NULL DEFAULT 0  -- seconds spent waiting for reviewers
);
CREATE INDEX runs_by_pr ON runs (pr);

CREATE TABLE rounds (
    pr TEXT NOT NULL COLLATE NOCASE,
    head TEXT NOT NULL,
    at REAL NOT NULL,
    pushed INTEGER NOT NULL,        -- by the loop, rather than only asked about
    before TEXT NOT NULL,           -- the head that the push replaced, or ''
    size INTEGER NOT NULL,          -- lines in the diff before the round, or 0
    cap INTEGER NOT NULL,           -- the cap at the time, or 0
    PRIMARY KEY (pr, head)
);

CREATE TABLE requests (
    pr TEXT NOT NULL COLLATE NOCASE,
    head TEXT NOT NULL,
    reviewer TEXT NOT NULL,
    at REAL NOT NULL,
    retry INTEGER NOT NULL,         -- it followed a refusal
    PRIMARY KEY (pr, head, reviewer, at)
);

-- Our trigger comments that are known to have arrived, since anyone may delete one.
CREATE TABLE pings (pr TEXT NOT NULL COLLATE NOCASE, reviewer TEXT NOT NULL, at REAL NOT NULL);

CREATE TABLE turns (pr TEXT PRIMARY KEY COLLATE NOCASE, at REAL NOT NULL);

CREATE TABLE findings (
    pr TEXT NOT NULL COLLATE NOCASE,
    id TEXT NOT NULL,
    repo TEXT NOT NULL COLLATE NOCASE,
    run INTEGER REFERENCES runs,    -- the run that decided it, else the last that saw it open
    round INTEGER NOT NULL,         -- rounds used when it was first seen
    reviewer TEXT NOT NULL,         -- a bot's name, or 'person'
    severity TEXT NOT NULL,
    title TEXT NOT NULL,
    body TEXT NOT NULL,
    path TEXT,
    line INTEGER,
    code TEXT NOT NULL,             -- the flagged lines, as they were
    url TEXT NOT NULL,
    seen_at REAL NOT NULL,
    decision TEXT,                  -- fixed, declined, deferred or needs_human
    reason TEXT,
    decided_at REAL,
    PRIMARY KEY (pr, id)
);
CREATE INDEX findings_by_repo ON findings (repo);

CREATE TABLE sweeps (
    pr TEXT NOT NULL COLLATE NOCASE,
    run INTEGER NOT NULL REFERENCES runs,
    head TEXT NOT NULL,
    pattern TEXT NOT NULL,          -- as shown to people
    matcher TEXT NOT NULL,          -- what the sweep needs to recognise it again
    findings TEXT NOT NULL,         -- JSON: the ids that it came from
    siblings TEXT NOT NULL,         -- JSON: as in the sweep's output
    recurred INTEGER NOT NULL,
    PRIMARY KEY (pr, head, pattern)
);

CREATE TABLE notes (
    pr TEXT NOT NULL COLLATE NOCASE,
    run INTEGER NOT NULL,           -- 0 outside a run
    kind TEXT NOT NULL,             -- test_changes, behaviour, ...
    subject TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (pr, run, kind, subject)
);
