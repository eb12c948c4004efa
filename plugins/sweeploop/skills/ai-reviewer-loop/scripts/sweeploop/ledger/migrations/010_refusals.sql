-- The latest request for a review that GitHub refused or dropped, so that the loop does not keep advising it.
CREATE TABLE refusals (
    pr TEXT NOT NULL COLLATE NOCASE,
    head TEXT NOT NULL,
    reviewer TEXT NOT NULL,
    at REAL NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (pr, head, reviewer)
);
