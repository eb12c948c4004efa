"""The pull request whose costs are measured. At scale 1 it has 17 open findings from three bots, in six files."""

from __future__ import annotations

import itertools
import re
from typing import NamedTuple

from standin import shop
from standin.github import GitHub
from standin.reviewers import CodeRabbit, Codex, Gemini, Issue
from standin.user import User

FINDINGS, RESOLVED, SIBLINGS, FILES = 17, 6, 7, 6
SEVERITIES = ("high", "medium", "medium", "low")


class Defect(NamedTuple):
    function: str
    parameters: str
    wrong: str
    right: str
    title: str
    why: str


DEFECTS = (
    Defect(
        "read",
        "path",
        "return open(path).read()",
        'return open(path, encoding="utf-8").read()',
        "Pass an encoding to open()",
        "Without an `encoding`, `open()` uses the locale's. On Windows a name with an accent is then garbled, or "
        'the read raises an error halfway through an import. Pass `encoding="utf-8"`, as the writer does.',
    ),
    Defect(
        "download",
        "session, url",
        "return session.get(url).content",
        "return session.get(url, timeout=10).content",
        "Give the request a timeout",
        "`session.get()` has no `timeout`, so a supplier that accepts the connection and never answers holds this "
        "worker for ever. A few such calls use up the pool, and checkout stops for everyone.",
    ),
    Defect(
        "find",
        "db, name",
        "return db.execute(f\"select * from stock where name = '{name}'\")",
        'return db.execute("select * from stock where name = ?", [name])',
        "Bind the value rather than format it into SQL",
        "`name` comes from the search box and is formatted into the text given to `db.execute`. An apostrophe "
        "breaks the query, and a crafted value reads other rows. Pass it as a parameter instead.",
    ),
    Defect(
        "stamp",
        "row",
        "return {**row, 'at': datetime.now()}",
        "return {**row, 'at': datetime.now(timezone.utc)}",
        "Store an aware time",
        "`datetime.now()` is naive local time, while the other columns hold UTC. Comparing the two raises "
        "`TypeError`, and rows written as the clocks go back sort in the wrong order. Use `timezone.utc`.",
    ),
    Defect(
        "export",
        "command",
        "return subprocess.run(command).stdout",
        "return subprocess.run(command, check=True).stdout",
        "Check the exit status",
        "`subprocess.run` is called without `check=True`, so an export that fails looks like one that worked. "
        "The caller then deletes the source rows, and the data is gone. Let the failure raise.",
    ),
)
_HEADER = "import subprocess\nfrom datetime import datetime, timezone\n"
_SOUND = """

def {name}(rows, limit={number}):
    kept = [row for row in rows if row["count"] > {number}]
    if len(kept) > limit:
        kept = sorted(kept, key=lambda row: row["price"])[:limit]
    return sum(row["price"] * row["count"] for row in kept)
"""


def patterns(findings: list[dict]) -> list[str]:
    """The flags by which an agent states one pattern for each defect."""
    flags = []
    for defect in DEFECTS:
        ids = [finding["id"] for finding in findings if finding["title"].startswith(defect.title)]
        flags += ["--findings", ",".join(ids), "--like", re.escape(defect.wrong)]
    return flags


class Scene:
    def __init__(self, github: GitHub, scale: int, *, gh: bool = False) -> None:
        self.github, self.findings = github, FINDINGS * scale
        self.files = {f"shop/part{number}.py": _HEADER for number in range(FILES * scale)}
        issues = [self._plant(number) for number in range((FINDINGS + RESOLVED + SIBLINGS) * scale)]
        repo = github.create_repo(shop.REPO, shop.BASE, {shop.BRANCH: self.files})
        self.pr = github.open_pr(repo, shop.BRANCH, "Import the suppliers' stock")
        self.bots = [bot(self.pr, delay=0) for bot in (Codex, CodeRabbit, Gemini)]
        flagged = issues[: (FINDINGS + RESOLVED) * scale]
        threads = [bot.review(*flagged[number::3]) for number, bot in enumerate(self.bots)]
        for thread in [thread for row in itertools.zip_longest(*threads) for thread in row if thread][self.findings :]:
            thread.reply(self.pr.author, "Done.")
            thread.resolve()
        github.clock.sleep(600)
        self.user = User(github, self.pr.checkout, gh=gh)
        self.user.configure(check="true")  # the repository's own tests are not our cost

    def fix(self) -> None:
        for path, text in self.files.items():
            for defect in DEFECTS:
                text = text.replace(defect.wrong, defect.right)
            self.pr.checkout.write(path, text)

    def _plant(self, number: int) -> Issue:
        """Add a faulty function to a file, after four sound ones."""
        path = list(self.files)[number % len(self.files)]
        defect = DEFECTS[(number + number // 30) % len(DEFECTS)]
        name = f"{defect.function}_batch{number}"
        self.files[path] += "".join(_SOUND.format(name=f"total{number}_{n}", number=number + n) for n in range(4))
        self.files[path] += f"\n\ndef {name}({defect.parameters}):\n    {defect.wrong}\n"
        line = self.files[path].count("\n")
        return Issue(path, line, f"{defect.title} in {name}", defect.why, SEVERITIES[number % len(SEVERITIES)])
