CREATE TABLE reruns (
    pr TEXT NOT NULL COLLATE NOCASE,
    head TEXT NOT NULL,
    workflow_run INTEGER NOT NULL,  -- GitHub's id for it
    PRIMARY KEY (pr, head, workflow_run)
);
