-- The gate's memory. `checkout` is a folder, so that clones and worktrees do not disturb each other.
-- What checks print stays in their log files.

CREATE TABLE verifications (
    id INTEGER PRIMARY KEY,
    checkout TEXT NOT NULL,
    tree TEXT NOT NULL,             -- git's id of what was tested
    profile TEXT NOT NULL,          -- the fingerprint of the checks that ran
    record TEXT NOT NULL,           -- JSON: status, checks and waived
    at REAL NOT NULL
);
CREATE INDEX verifications_by_tree ON verifications (checkout, tree);

CREATE TABLE waivers (
    run INTEGER NOT NULL REFERENCES runs,
    name TEXT NOT NULL,
    reason TEXT NOT NULL,
    failures TEXT NOT NULL,         -- JSON: what was failing when the user waived the check
    PRIMARY KEY (run, name)
);

CREATE TABLE leftovers (
    checkout TEXT PRIMARY KEY,
    files TEXT NOT NULL             -- JSON: path to size and time, of the files that checks wrote
);
