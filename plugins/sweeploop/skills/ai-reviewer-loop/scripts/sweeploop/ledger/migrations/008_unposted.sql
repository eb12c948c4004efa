-- What became of a finding, where the pull request cannot show it.
CREATE TABLE unposted (
    pr TEXT NOT NULL COLLATE NOCASE,
    finding TEXT NOT NULL,
    kind TEXT NOT NULL,             -- see ledger/unposted.py
    comment INTEGER NOT NULL,       -- the reply that it is about, or 0
    at REAL NOT NULL,               -- by GitHub's clock
    PRIMARY KEY (pr, finding, kind, comment)
);

INSERT INTO unposted
SELECT pr, id, 'needs_human', 0, coalesce(decided_at, 0) FROM findings
WHERE decision = 'needs_human' AND coalesce(reason, '') = '';
