-- What sweeploop 0.1.0 stored over three runs and two rounds of the panel, against the stand-in. Never edit it.
BEGIN TRANSACTION;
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
INSERT INTO "findings" VALUES('https://github.com/acme/widgets/pull/7','7ed846a5','acme/widgets',2,0,'codex','high','Pass an encoding to open() in load_orders','`load_orders` calls `open()` in text mode without an `encoding`, so it uses the locale''s. On Windows, a name with an accent is garbled or raises an error. Pass `encoding="utf-8"`.','shop/storage.py',7,'    with open(path) as file:','https://github.com/acme/widgets/pull/7#discussion_r3000000004',1798524614.0,'fixed','Said in turn 0.',1798524620.0);
INSERT INTO "findings" VALUES('https://github.com/acme/widgets/pull/7','4a929b7c','acme/widgets',2,0,'codex','high','Pass an encoding to open() in save_orders','`save_orders` calls `open()` in text mode without an `encoding`, so it uses the locale''s. On Windows, a name with an accent is garbled or raises an error. Pass `encoding="utf-8"`.','shop/storage.py',12,'    with open(path, "w") as file:','https://github.com/acme/widgets/pull/7#discussion_r3000000006',1798524614.0,'fixed','Said in turn 0.',1798524620.0);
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
INSERT INTO "judgements" VALUES('https://github.com/acme/widgets/pull/7','7ed846a5','5e2a4b751af057f2ce1d639c617669ce1b523a1d9cb1f84b0297caaff5381628','valid_actionable',0.9,'It has no encoding.',1798524614.0);
INSERT INTO "judgements" VALUES('https://github.com/acme/widgets/pull/7','4a929b7c','907ce96a9823642b8073706fe5685aea91d54f46a480f8600da266f3cf26cd22','valid_actionable',0.9,'It has no encoding.',1798524614.0);
CREATE TABLE leftovers (
    checkout TEXT PRIMARY KEY,
    files TEXT NOT NULL             -- JSON: path to size and time, of the files that checks wrote
);
INSERT INTO "leftovers" VALUES('/home/me/work/widgets-7','{}');
CREATE TABLE notes (
    pr TEXT NOT NULL COLLATE NOCASE,
    run INTEGER NOT NULL,           -- 0 outside a run
    kind TEXT NOT NULL,             -- test_changes, behaviour, ...
    subject TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (pr, run, kind, subject)
);
INSERT INTO "notes" VALUES('https://github.com/acme/widgets/pull/7',3,'behaviour','','Files are now UTF-8.');
CREATE TABLE panel_events (id INTEGER PRIMARY KEY, event TEXT NOT NULL);
INSERT INTO "panel_events" VALUES(1,'{"at": "2026-12-29T06:12:10Z", "event": "queued", "pr": "https://github.com/acme/widgets/pull/7", "round": 1, "message": "Round 1 is queued.", "title": "Save orders, invoices and reports"}');
INSERT INTO "panel_events" VALUES(2,'{"at": "2026-12-29T06:12:10Z", "event": "reviewing", "pr": "https://github.com/acme/widgets/pull/7", "round": 1, "message": "Round 1: the agents are reviewing."}');
INSERT INTO "panel_events" VALUES(3,'{"at": "2026-12-29T06:12:10Z", "event": "checking", "pr": "https://github.com/acme/widgets/pull/7", "round": 1, "message": "Round 1: the agents are checking."}');
INSERT INTO "panel_events" VALUES(4,'{"at": "2026-12-29T06:12:10Z", "event": "ready", "pr": "https://github.com/acme/widgets/pull/7", "round": 1, "message": "The review is ready: request_changes, with 1 finding.", "verdict": "request_changes", "findings": 1}');
INSERT INTO "panel_events" VALUES(5,'{"at": "2026-12-29T06:12:13Z", "event": "posted", "pr": "https://github.com/acme/widgets/pull/7", "round": 1, "message": "The review is posted: request_changes.", "verdict": "request_changes", "url": "https://github.com/acme/widgets/pull/7#pullrequestreview-3000000016"}');
INSERT INTO "panel_events" VALUES(6,'{"at": "2026-12-29T06:12:15Z", "event": "queued", "pr": "https://github.com/acme/widgets/pull/7", "round": 2, "message": "Round 2 is queued.", "title": "Save orders, invoices and reports"}');
INSERT INTO "panel_events" VALUES(7,'{"at": "2026-12-29T06:12:15Z", "event": "reviewing", "pr": "https://github.com/acme/widgets/pull/7", "round": 2, "message": "Round 2: the agents are reviewing."}');
INSERT INTO "panel_events" VALUES(8,'{"at": "2026-12-29T06:12:15Z", "event": "checking", "pr": "https://github.com/acme/widgets/pull/7", "round": 2, "message": "Round 2: the agents are checking."}');
INSERT INTO "panel_events" VALUES(9,'{"at": "2026-12-29T06:12:15Z", "event": "ready", "pr": "https://github.com/acme/widgets/pull/7", "round": 2, "message": "The review is ready: request_changes, with 1 finding.", "verdict": "request_changes", "findings": 1}');
INSERT INTO "panel_events" VALUES(10,'{"at": "2026-12-29T06:12:18Z", "event": "paused", "message": "Paused: running rounds finish, but nothing is checked, started or posted."}');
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
INSERT INTO "panel_pulls" VALUES('https://github.com/acme/widgets/pull/7','acme/widgets',7,'Save orders, invoices and reports','author','8ab7353428ffa90c7f9a88673f8fd3b48b2da913','/home/me/work/reviewer','OPEN',NULL,NULL,NULL);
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
INSERT INTO "panel_rounds" VALUES(1,'https://github.com/acme/widgets/pull/7',1,'posted','eef098e9cd1bc4c3b9e57319e12eec1a230b6bb6',3000000015,1798524730.0,1,0,0,1798524730.0,1798524730.0,1798524733.0,NULL,'{"summary": "Saves orders to disk. It is small.", "verdict": "request_changes", "merge_risk": null, "findings": [{"path": "shop/storage.py", "line": 7, "title": "Orders are read in the locale''s encoding", "body": "`open()` has no `encoding`, so a name with an accent is garbled on Windows.", "severity": "high", "id": "45cdfd63", "found_by": ["alpha"], "excerpt": [[5, ""], [6, "def load_orders(path):"], [7, "    with open(path, encoding=\"utf-8\") as file:"], [8, "        return json.load(file)"]]}], "dropped": [], "reviewers": [{"name": "alpha", "agent": "command", "model": null}], "checker": {"name": "checker", "agent": "command", "model": null}, "access": "run", "hunks": {"shop/[new] *.txt": [[1, 2]], "shop/billing.py": [[1, 19]], "shop/reports.py": [[1, 9]], "shop/storage.py": [[1, 14]], "tests/test_files.py": [[1, 27]]}, "viewer": "maintainer", "left_out": [], "revision": "38a67406be5e"}','https://github.com/acme/widgets/pull/7#pullrequestreview-3000000016');
INSERT INTO "panel_rounds" VALUES(2,'https://github.com/acme/widgets/pull/7',2,'ready','8ab7353428ffa90c7f9a88673f8fd3b48b2da913',3000000019,1798524735.0,1,0,0,1798524735.0,1798524735.0,NULL,NULL,'{"summary": "Saves orders to disk. It is small.", "verdict": "request_changes", "merge_risk": null, "findings": [{"path": "shop/storage.py", "line": 7, "title": "Orders are read in the locale''s encoding", "body": "`open()` has no `encoding`, so a name with an accent is garbled on Windows.", "severity": "high", "id": "45cdfd63", "found_by": ["alpha"], "excerpt": [[5, ""], [6, "def load_orders(path):"], [7, "    with open(path, encoding=\"utf-8\") as file:"], [8, "        return json.load(file)"]], "thread": "https://github.com/acme/widgets/pull/7#discussion_r3000000018"}], "dropped": [], "reviewers": [{"name": "alpha", "agent": "command", "model": null}], "checker": {"name": "checker", "agent": "command", "model": null}, "access": "run", "hunks": {"notes.txt": [[1, 2]], "shop/[new] *.txt": [[1, 2]], "shop/billing.py": [[1, 19]], "shop/reports.py": [[1, 9]], "shop/storage.py": [[1, 14]], "tests/test_files.py": [[1, 27]]}, "viewer": "maintainer"}',NULL);
CREATE TABLE panel_state (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "panel_state" VALUES('paused','true');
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
INSERT INTO "panel_turns" VALUES(1,'reviewer','alpha','command','done',1798524730.0,1798524730.0,'eef098e9cd1bc4c3b9e57319e12eec1a230b6bb6',NULL,NULL,'{"summary": "Saves orders to disk. It is small.", "verdict": "request_changes", "findings": [{"path": "shop/storage.py", "line": 7, "title": "Orders are read in the locale''s encoding", "body": "`open()` has no `encoding`, so a name with an accent is garbled on Windows.", "severity": "high"}]}',0,0,0);
INSERT INTO "panel_turns" VALUES(1,'checker','checker','command','done',1798524730.0,1798524730.0,'eef098e9cd1bc4c3b9e57319e12eec1a230b6bb6',NULL,NULL,'{"summary": "Saves orders to disk. It is small.", "verdict": "request_changes", "findings": [{"path": "shop/storage.py", "line": 7, "title": "Orders are read in the locale''s encoding", "body": "`open()` has no `encoding`, so a name with an accent is garbled on Windows.", "severity": "high"}]}',0,0,0);
INSERT INTO "panel_turns" VALUES(2,'reviewer','alpha','command','done',1798524735.0,1798524735.0,'8ab7353428ffa90c7f9a88673f8fd3b48b2da913',NULL,NULL,'{"summary": "Saves orders to disk. It is small.", "verdict": "request_changes", "findings": [{"path": "shop/storage.py", "line": 7, "title": "Orders are read in the locale''s encoding", "body": "`open()` has no `encoding`, so a name with an accent is garbled on Windows.", "severity": "high"}]}',0,0,0);
INSERT INTO "panel_turns" VALUES(2,'checker','checker','command','done',1798524735.0,1798524735.0,'8ab7353428ffa90c7f9a88673f8fd3b48b2da913',NULL,NULL,'{"summary": "Saves orders to disk. It is small.", "verdict": "request_changes", "findings": [{"path": "shop/storage.py", "line": 7, "title": "Orders are read in the locale''s encoding", "body": "`open()` has no `encoding`, so a name with an accent is garbled on Windows.", "severity": "high"}]}',0,0,0);
CREATE TABLE pings (pr TEXT NOT NULL COLLATE NOCASE, reviewer TEXT NOT NULL, at REAL NOT NULL);
INSERT INTO "pings" VALUES('https://github.com/acme/widgets/pull/7','codex',1798524625.0);
INSERT INTO "pings" VALUES('https://github.com/acme/widgets/pull/7','codex',1798524738.0);
CREATE TABLE requests (
    pr TEXT NOT NULL COLLATE NOCASE,
    head TEXT NOT NULL,
    reviewer TEXT NOT NULL,
    at REAL NOT NULL,
    retry INTEGER NOT NULL,         -- it followed a refusal
    PRIMARY KEY (pr, head, reviewer, at)
);
INSERT INTO "requests" VALUES('https://github.com/acme/widgets/pull/7','eef098e9cd1bc4c3b9e57319e12eec1a230b6bb6','codex',1798524621.0,0);
INSERT INTO "requests" VALUES('https://github.com/acme/widgets/pull/7','8ab7353428ffa90c7f9a88673f8fd3b48b2da913','codex',1798524735.0,0);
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
INSERT INTO "rounds" VALUES('https://github.com/acme/widgets/pull/7','eef098e9cd1bc4c3b9e57319e12eec1a230b6bb6',1798524615.0,1,'9e20f315d4b6474a37c488b78fcac915b4444093',65,4);
INSERT INTO "rounds" VALUES('https://github.com/acme/widgets/pull/7','8ab7353428ffa90c7f9a88673f8fd3b48b2da913',1798524735.0,0,'',67,4);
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
INSERT INTO "runs" VALUES(1,'https://github.com/acme/widgets/pull/7','acme/widgets','/home/me/work/widgets-7','export-orders','export-orders','9e20f315d4b6474a37c488b78fcac915b4444093',65,'[]','{}',NULL,1798524614.0,1798524614.0,'stopped',0.0);
INSERT INTO "runs" VALUES(2,'https://github.com/acme/widgets/pull/7','acme/widgets','/home/me/work/widgets-7','export-orders','export-orders','9e20f315d4b6474a37c488b78fcac915b4444093',65,'[]','{}',NULL,1798524615.0,1798524728.0,'clean',103.0);
INSERT INTO "runs" VALUES(3,'https://github.com/acme/widgets/pull/7','acme/widgets','/home/me/work/widgets-7','export-orders','export-orders','8ab7353428ffa90c7f9a88673f8fd3b48b2da913',67,'[]','{"min_severity": "low"}',NULL,1798524735.0,NULL,NULL,0.0);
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
INSERT INTO "sweeps" VALUES('https://github.com/acme/widgets/pull/7',1,'9e20f315d4b6474a37c488b78fcac915b4444093','`open($_)` without `encoding=`','{"family": "python", "words": ["accent", "cal", "encod", "error", "garbl", "load", "load_order", "local", "mod", "nam", "open", "order", "pass", "rais", "s", "sav", "save_order", "text", "utf", "window"], "cures": ["-", "encoding", "load_orders", "save_orders", "utf"], "readings": {"call open": {"chance": 1.0, "needs": {"after as": 0.01, "against as file": 0.11, "before with": 0.01, "called ": 0.78, "form bare": 0.3, "head with": 0.0, "holds variable": 0.03, "kind1 variable": 0.04, "mentions path": 0.01, "scope function": 0.02, "use operand": 0.01}}}}','["7ed846a5", "4a929b7c"]','[{"path": "shop/billing.py", "start_line": 7, "line": 7, "code": "with open(path) as template:", "confidence": "high", "why": "also `open($_)` without `encoding=`"}, {"path": "shop/billing.py", "start_line": 17, "line": 17, "code": "with open(path, \"w\") as invoice:", "confidence": "high", "why": "also `open($_)` without `encoding=`"}, {"path": "shop/reports.py", "start_line": 7, "line": 7, "code": "with open(path, \"a\") as report:", "confidence": "high", "why": "also `open($_)` without `encoding=`"}]',0);
CREATE TABLE turns (pr TEXT PRIMARY KEY COLLATE NOCASE, at REAL NOT NULL);
INSERT INTO "turns" VALUES('https://github.com/acme/widgets/pull/7',1798524738.0);
CREATE TABLE unattended (
    pr TEXT NOT NULL COLLATE NOCASE,
    checkout TEXT NOT NULL,
    state TEXT NOT NULL,            -- JSON: the agent's edits and decisions that have not reached the pull request
    PRIMARY KEY (pr, checkout)
);
INSERT INTO "unattended" VALUES('https://github.com/acme/widgets/pull/7','/home/me/work/widgets-7','{"edits": {}, "decisions": {}, "fixed_in": "eef098e9cd1bc4c3b9e57319e12eec1a230b6bb6", "subject": "", "unfinished": false}');
CREATE TABLE verifications (
    id INTEGER PRIMARY KEY,
    checkout TEXT NOT NULL,
    tree TEXT NOT NULL,             -- git's id of what was tested
    profile TEXT NOT NULL,          -- the fingerprint of the checks that ran
    record TEXT NOT NULL,           -- JSON: status, checks and waived
    at REAL NOT NULL
);
INSERT INTO "verifications" VALUES(1,'/home/me/work/widgets-7','8873bec3195742d09d61b294d26bdf9e40bdd4f5','e7a6d5c19b4fd6c2','{"status": "failed", "checks": [{"name": "tests", "status": "failed", "required": true}, {"name": "lint", "status": "passed", "required": false}], "waived": []}',1798524614.0);
INSERT INTO "verifications" VALUES(2,'/home/me/work/widgets-7','8873bec3195742d09d61b294d26bdf9e40bdd4f5','e7a6d5c19b4fd6c2','{"status": "failed", "checks": [{"name": "tests", "status": "failed", "required": true}, {"name": "lint", "status": "passed", "required": false}], "waived": []}',1798524615.0);
INSERT INTO "verifications" VALUES(3,'/home/me/work/widgets-7','cf7f5cf14d63af26f32d7eb491736878aa2d0943','e7a6d5c19b4fd6c2','{"status": "passed", "checks": [{"name": "tests", "status": "passed", "required": true}, {"name": "lint", "status": "passed", "required": false}], "waived": []}',1798524615.0);
INSERT INTO "verifications" VALUES(4,'/home/me/work/widgets-7','7ad20a8862f6381a7b7a6c6e01a5133a4c5ee300','e7a6d5c19b4fd6c2','{"status": "passed", "checks": [{"name": "tests", "status": "passed", "required": true}, {"name": "lint", "status": "passed", "required": false}], "waived": []}',1798524735.0);
CREATE TABLE waivers (
    run INTEGER NOT NULL REFERENCES runs,
    name TEXT NOT NULL,
    reason TEXT NOT NULL,
    failures TEXT NOT NULL,         -- JSON: what was failing when the user waived the check
    PRIMARY KEY (run, name)
);
INSERT INTO "waivers" VALUES(3,'lint','It fails on main too.','["E501"]');
CREATE INDEX runs_by_pr ON runs (pr);
CREATE INDEX findings_by_repo ON findings (repo);
CREATE INDEX verifications_by_tree ON verifications (checkout, tree);
CREATE INDEX panel_rounds_by_pr ON panel_rounds (pr);
CREATE UNIQUE INDEX panel_one_open_round ON panel_rounds (pr) WHERE ended_at IS NULL;
COMMIT;
PRAGMA user_version = 5;
