"""The honest count of siblings: one is swept once a push has changed it."""

from __future__ import annotations

from sweeploop.ledger import sweeps
from sweeploop.loop.state.session import Session
from sweeploop.model import Json
from sweeploop.patches import FilePatch


def count(session: Session, commit: str | None = None) -> int:
    """`commit` is being pushed, and stands for the head. Siblings of findings that were turned down do not count."""
    recorded = sweeps.of(session.ctx.ledger, session.url)
    now = [judged(session, sweep, commit or session.pull.head) for sweep in recorded]
    return sweeps.count_swept(now, {item.finding.id: item.decision for item in session.items})


def settle(session: Session) -> None:
    """Writes down which siblings the head has changed, for the stats, which have no checkout to ask."""
    for sweep in sweeps.of(session.ctx.ledger, session.url):
        now = judged(session, sweep, session.pull.head)
        if now != sweep:
            sweeps.save(session.ctx.ledger, now)


def judged(session: Session, sweep: sweeps.Sweep, commit: str) -> sweeps.Sweep:
    """With `swept` on each sibling that `commit` has changed."""
    sources = session.sources
    waiting = any(map(_may_count, sweep.siblings)) and sweep.head != commit
    if not (waiting and sources.is_local(sweep.head) and sources.is_local(commit)):
        return sweep
    patches = sources.patches(sweep.head, commit)
    return sweep._replace(siblings=[_marked(site, patches.get(site["path"]), commit) for site in sweep.siblings])


def _may_count(site: Json) -> bool:
    return "swept" not in site and site.get("confidence") != "possible"


def _marked(site: Json, patch: FilePatch | None, commit: str) -> Json:
    from sweeploop.sweep import checkout

    if patch and _may_count(site) and checkout.touches(patch, site):
        line, _ = patch.follow(site.get("start_line") or site["line"])
        return {**site, "swept": f"{commit[:12]} {patch.path}:{line}"}
    return site
