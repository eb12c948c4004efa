"""A maintainer whose review is requested, with a panel of shell scripts that say what a test tells them to."""

import json

from standin import shop
from standin.user import User
from sweeploop.panel import watcher

ME = "maintainer"
# It keeps each brief, runs the test's hook, then prints the next answer, or else the standing one.
AGENT = """
n=1; while [ -e "$0.brief.$n" ]; do n=$((n + 1)); done
cat > "$0.brief.$n"
[ ! -e "$0.hook" ] || . "$0.hook"
if [ -e "$0.answer.$n" ]; then cat "$0.answer.$n"; else cat "$0.answer"; fi
"""
BUG = {
    "path": "shop/storage.py",
    "line": 7,
    "severity": "high",
    "title": "Orders are read in the locale's encoding",
    "body": "`open()` has no `encoding`, so a name with an accent is garbled on Windows.",
}
OTHER = {**BUG, "path": "shop/billing.py", "line": 18, "title": "A brace in the template raises", "body": "KeyError."}


def draft(*findings, verdict=None, **more):
    verdict = verdict or ("request_changes" if findings else "approve")
    return {"summary": "Saves orders to disk. It is small.", "verdict": verdict, "findings": list(findings), **more}


class Panel:
    def __init__(self, github, pr, reviewers=("alpha",)):
        self.github, self.pr = github, pr
        self.clone = github.clone(pr, github.root / "work" / "reviewer")
        self.user = User(github, self.clone, ME)
        self.folder = github.root / "agents"
        self.folder.mkdir()
        self.settings = {"repos": {shop.REPO: {"checkout": str(self.clone.root)}}, "checker": self.agent("checker")}
        self.seat(*reviewers)
        pr.request_review(ME)

    def agent(self, name):
        self.says(name, draft(BUG))
        return {"name": name, "agent": "command", "command": ["sh", "-c", AGENT, str(self.folder / name)]}

    def seat(self, *names):
        self.configure(reviewers=[self.agent(name) for name in names])

    def configure(self, **settings):
        self.settings |= settings
        self.user.configure(panel=self.settings)

    def says(self, name, answer, *, turn=None):
        text = answer if isinstance(answer, str) else json.dumps(answer)
        (self.folder / f"{name}.answer{f'.{turn}' if turn else ''}").write_text(text, encoding="utf-8")

    def does(self, name, shell):
        (self.folder / f"{name}.hook").write_text(shell, encoding="utf-8")

    def briefs(self, name):
        return [file.read_text(encoding="utf-8") for file in sorted(self.folder.glob(f"{name}.brief.*"))]

    def __call__(self, *args, **options):
        return self.user.call("review_panel", *args, **options)

    def text(self, *args):
        return self(*args, "--format", "text").stdout

    def watch(self):
        """One beat of the watcher, and the rounds that it starts."""
        beat = watcher.Watcher(self.user.context())
        beat.tick()
        for worker in beat.workers.values():
            worker.join()
        beat.ctx.ledger.close()

    def listed(self, section):
        return self("status").json[section]

    def events(self):
        return [json.loads(line) for line in self("events").stdout.splitlines()]

    @property
    def posted(self):
        return [review for review in self.pr.reviews if review.author == ME and review.body]
