-- The fitted sweep's `matcher` goes. Siblings' lines are those of `head`.
ALTER TABLE sweeps RENAME TO fitted_sweeps;

CREATE TABLE sweeps (
    pr TEXT NOT NULL COLLATE NOCASE,
    run INTEGER NOT NULL REFERENCES runs,
    head TEXT NOT NULL,
    pattern TEXT NOT NULL,          -- as shown to people
    findings TEXT NOT NULL,         -- JSON: the ids that it came from
    siblings TEXT NOT NULL,         -- JSON: as in the sweep's output, with `swept` once a push has changed one
    recurred INTEGER NOT NULL,
    shapes TEXT NOT NULL,           -- JSON: the code that an evident sweep looked for
    PRIMARY KEY (pr, head, pattern)
);
INSERT INTO sweeps SELECT pr, run, head, pattern, findings, siblings, recurred, '[]' FROM fitted_sweeps;
DROP TABLE fitted_sweeps;

CREATE TABLE stated_patterns (
    run INTEGER NOT NULL REFERENCES runs,
    pattern TEXT NOT NULL,          -- JSON: as find_siblings reads it
    title TEXT NOT NULL,            -- of its first finding
    head TEXT NOT NULL,             -- the pull request's, when it was stated
    PRIMARY KEY (run, pattern)
);

-- A pull request as a run last saw it, for the report that asks GitHub nothing.
CREATE TABLE last_looks (
    pr TEXT PRIMARY KEY COLLATE NOCASE,
    title TEXT NOT NULL,
    unsettled TEXT NOT NULL,        -- JSON: the state of each finding that was open, by its id
    at REAL NOT NULL
);
