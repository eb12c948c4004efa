"""A `command` agent for the demo's pull request: `scripted_fixer.py FOLDER`.

Each call takes the next line of FOLDER/moves, whose words say what to do, and leaves its brief in FOLDER.
"""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

folder, brief = Path(sys.argv[1]), sys.stdin.read()
if brief.startswith("# Reread this fix"):
    (folder / f"reread-{os.getpid()}").write_text(brief, encoding="utf-8")
    if (folder / "reader-fails").exists():
        sys.exit("The reader is out of credit.")
    slip = {"path": "shop/billing.py", "line": 12, "severity": "high", "title": "Bytes take no encoding", "body": "."}
    found = [slip] if '"rb", encoding' in brief and (folder / "reader-is-sharp").exists() else []
    print(json.dumps({"summary": "Read.", "verdict": "comment", "findings": found}))
    sys.exit()
turn = len(list(folder.glob("brief-*")))
(folder / f"brief-{turn}-{os.getpid()}").write_text(brief, encoding="utf-8")
script = (folder / "moves").read_text().splitlines()
moves = script[min(turn, len(script) - 1)].split()
work = json.loads(brief.splitlines()[-1])
findings = [finding for sweep in work.get("sweeps", ()) for finding in sweep["findings"]]
siblings = [sibling for sweep in work.get("sweeps", ()) for sibling in sweep.get("siblings", ())]
siblings = [sibling for sibling in siblings + work.get("siblings", []) if '"rb"' not in sibling["code"]]
changed = set()


def replace(path, old, new):
    Path(path).write_text(Path(path).read_text().replace(old, new))
    changed.add(path)


for place in findings * ("fix" in moves or "flagged" in moves) + siblings * ("fix" in moves):
    line = Path(place["path"]).read_text().splitlines()[place["line"] - 1]
    replace(place["path"], line, re.sub(r'(open\(path(?:, "[wa]")?)\)', r'\1, encoding="utf-8")', line))
if "break" in moves:
    replace("shop/billing.py", '"rb")', '"rb", encoding="utf-8")')
if "repair" in moves:
    replace("shop/billing.py", '"rb", encoding="utf-8")', '"rb")')
if "skip" in moves:
    replace("tests/test_files.py", "    def test_logo", '    @unittest.skip("It fails")\n    def test_logo')
if "repeat" in moves:
    replace(
        "shop/reports.py",
        "def record_sale",
        "def read(path):\n    with open(path) as new:\n        return new.read()\n\n\ndef record_sale",
    )
if "add" in moves:
    Path("shop/[new] *.txt").write_text("Part of the fix.\n")
    changed.add("shop/[new] *.txt")
if "print" in moves:
    replace("shop/reports.py", "    with open", "    print(path)\n    with open")
if "resolve" in moves:
    for path in work["conflicts"]:
        Path(path).write_text(re.sub(r"(?m)^[<=>]{7}.*\n", "", Path(path).read_text()))
        changed.add(path)
if "transcript" in moves:
    Path("history.md").write_text("What the agent thought.\n")
if "pop" in moves:
    subprocess.run("git stash pop -q", shell=True)
if "commit" in moves:
    subprocess.run("git add -A && git commit -qm Fix", shell=True, check=True)
if "clean" in moves:
    subprocess.run("git clean -fdxq && git checkout -q README.md && git stash clear", shell=True, check=True)
if "meanwhile" in moves:  # not the agent, but the user at the same time
    Path("README.md").write_text("A draft.\n")
if "interrupt" in moves:
    os.kill(os.getppid(), signal.SIGINT)
    time.sleep(60)
if "crash" in moves:
    sys.exit("Out of credit.")
decision = next((move for move in moves if move in ("declined", "needs_human")), "fixed")
answers = [{"id": f["id"], "decision": decision, "reply": f"Said in turn {turn}."} for f in findings]
subject = "Fixes #1 [skip ci]" if "overreach" in moves else "Name the encoding"
answer = {"answers": answers[: 1 if "forget" in moves else None], "changed_files": sorted(changed)}
answer["commit_subject"] = subject
answer["caught"] = [finding["title"] for finding in work.get("reread", ())]
if "pattern" in moves:
    answer["patterns"] = [{"like": "open("}, {"findings": [findings[0]["id"]], "like": r"\bprint\(order"}]
print(json.dumps(answer))
