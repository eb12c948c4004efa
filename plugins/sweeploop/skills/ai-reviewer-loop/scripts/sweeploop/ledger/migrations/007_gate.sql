-- For the hook, which has no network.
ALTER TABLE runs ADD COLUMN base_branch TEXT NOT NULL DEFAULT '';

-- A push is recorded before it is sent: 'sent', and then 'arrived' or 'lost'.
ALTER TABLE rounds ADD COLUMN fate TEXT NOT NULL DEFAULT 'arrived';

-- What was the user's in the checkout when a run began, beside `runs.untracked`.
CREATE TABLE belongings (
    run INTEGER PRIMARY KEY REFERENCES runs,
    record TEXT NOT NULL            -- JSON: the fields of ledger.belongings.Stock
);

-- How each check last fared on a tree. Only `verifications` opens the gate.
CREATE TABLE results (
    checkout TEXT NOT NULL,
    tree TEXT NOT NULL,
    profile TEXT NOT NULL,
    name TEXT NOT NULL,
    status TEXT NOT NULL,
    exit_code INTEGER NOT NULL,
    seconds REAL NOT NULL,
    ran INTEGER,                    -- tests, if the check's output tells
    skipped INTEGER,
    log TEXT NOT NULL,
    PRIMARY KEY (checkout, tree, profile, name)
);
