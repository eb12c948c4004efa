CREATE TABLE unattended (
    pr TEXT NOT NULL COLLATE NOCASE,
    checkout TEXT NOT NULL,
    state TEXT NOT NULL,            -- JSON: the agent's edits and decisions that have not reached the pull request
    PRIMARY KEY (pr, checkout)
);
