CREATE TABLE judgements (
    pr TEXT NOT NULL COLLATE NOCASE,
    id TEXT NOT NULL,               -- the finding's
    digest TEXT NOT NULL,           -- of the judge, the finding and the code that it saw
    verdict TEXT NOT NULL,
    confidence REAL NOT NULL,
    reason TEXT NOT NULL,
    judged_at REAL NOT NULL,
    PRIMARY KEY (pr, id)
);
