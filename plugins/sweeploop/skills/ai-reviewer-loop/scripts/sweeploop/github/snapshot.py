"""Reads a whole pull request. A partial read is an error."""

from __future__ import annotations

from sweeploop.errors import UsageError
from sweeploop.github import checks, nodes, queries, values
from sweeploop.github.client import PAGE, Client, GraphQLRefused, Refused, Unavailable, UnknownField
from sweeploop.model import TEAM_FILE, Json, Pull, PullRef, Snapshot, Thread, Unreadable

LISTS = ("threads", "reviews", "comments", "files", "reactions", "checks")
# What a read is tried without, in this order, when the token is refused a part of it.
_DISPENSABLE: tuple[tuple[Unreadable, ...], ...] = (("checks",), ("reactions",), ("checks", "reactions"))
_NO_PAGE = {"nodes": [], "pageInfo": {"hasNextPage": False, "endCursor": None}}

Cursors = dict[str, "str | None"]  # of the lists that have more


class HeadMoved(Exception):
    """Pages from before and after a push do not belong together."""


def read(client: Client, ref: PullRef, *, hunks: bool = False) -> Snapshot:
    try:
        for _ in range(3):
            try:
                return Reader(client, hunks=hunks).read(ref)
            except HeadMoved:
                continue
            except GraphQLRefused:
                from sweeploop.github import rest_snapshot

                return rest_snapshot.read(client, ref)
    except Refused as refusal:
        if refusal.status != 404:
            raise
        raise UsageError(
            "no_pull_request",
            f"{ref.url} does not exist, or this token cannot see it.",
            "Check --pr and --repo, and which account is signed in.",
        ) from refusal
    except (KeyError, TypeError, AttributeError) as hole:
        raise Unavailable("parts of the pull request were missing") from hole
    raise Unavailable("the head kept moving while it was read")


class Reader:
    """Remembers, from one page to the next, what the server lacks and the token may not read."""

    def __init__(self, client: Client, *, hunks: bool = False) -> None:
        self.client, self.hunks = client, hunks
        self.unreadable: tuple[Unreadable, ...] = ()
        self._lacking: set[str] = set()

    def read(self, ref: PullRef) -> Snapshot:
        data = self.page(queries.SNAPSHOT, _variables(ref), dict.fromkeys(LISTS), first=True)
        repository = data["repository"]
        ref = ref._replace(repo=repository["nameWithOwner"])
        pr = self.complete(ref, repository["pullRequest"], data["viewer"])
        return pr._replace(team_settings=self._team_settings(pr.pull, repository))

    def page(self, document: str, variables: Json, cursors: Cursors, *, first: bool) -> Json:
        """One answer to a document that has the fragment `Pull`."""
        fallbacks = [parts for parts in _DISPENSABLE if set(parts) > set(self.unreadable)]
        while True:
            wanted = {name: name in cursors and name not in self.unreadable for name in LISTS}
            wanted |= {"first": first, "signs": "reactions" not in self.unreadable}
            after = {f"{name}After": cursor for name, cursor in cursors.items()}
            try:
                return self._query(document, {**variables, **wanted, **after})
            except GraphQLRefused:
                raise
            except Refused as refusal:
                # In a search, a missing settings file's 404 can stand in front of the refusal.
                is_forbidden = refusal.status == 403 or document == queries.SEARCH
                if not (is_forbidden and fallbacks):
                    raise
                self.unreadable = fallbacks.pop(0)

    def complete(self, ref: PullRef, node: Json, viewer: Json) -> Snapshot:
        """From the first page of a pull request."""
        lists = self._lists(ref, node)
        pull = nodes.pull(ref, node)
        threads = tuple(filter(None, (self._thread(item, ref.url) for item in lists["threads"])))
        reviews = [nodes.review(item, ref.url) for item in lists["reviews"]]
        requested = [request["requestedReviewer"] for request in node["reviewRequests"]["nodes"]]
        found = checks.CheckList(checks.from_graphql(lists["checks"], nodes.suites(node)), True)
        if "checks" in self.unreadable:
            from sweeploop.github import rest_snapshot

            found = rest_snapshot.read_checks(self.client, ref.repo, pull.head)
        unreadable = [name for name in self.unreadable if name != "checks" or not found.complete]
        gaps = [values.GAPS[name] for name in unreadable]
        return Snapshot(
            pull=pull,
            viewer=values.author(viewer),
            threads=threads,
            reviews=values.submitted(reviews, threads),
            comments=tuple(nodes.comment(item, f"{ref.url}#issuecomment-") for item in lists["comments"]),
            reactions=tuple(map(nodes.reaction, lists["reactions"])),
            checks=found.checks,
            files=tuple(item["path"] for item in lists["files"] if item["changeType"] != "DELETED"),
            requested=tuple(values.author(who) for who in requested if who and "login" in who),
            has_draft_review=any(review.state == "PENDING" and review.mine for review in reviews),
            read_at=self.client.now(),
            gaps=(*gaps, *values.files_gap(len(lists["files"]), node["changedFiles"])),
            unreadable=tuple(unreadable),
        )

    def _query(self, document: str, variables: Json) -> Json:
        variables = {"size": PAGE, "hunks": self.hunks, **variables}
        may_be_missing = document == queries.SEARCH  # each base branch's settings file
        while True:
            supported = queries.without(document, self._lacking)
            try:
                return self.client.query(supported, variables, may_be_missing=may_be_missing)
            except UnknownField as unknown:
                dispensable = queries.NEWER_FIELDS.keys() & unknown.names
                if dispensable <= self._lacking:
                    raise
                self._lacking |= dispensable

    def _lists(self, ref: PullRef, first: Json) -> dict[str, list[Json]]:
        """Every item of each list."""
        lists: dict[str, list[Json]] = {name: [] for name in LISTS}
        cursors: Cursors = dict.fromkeys(LISTS)
        node = first
        while True:
            for name in list(cursors):
                page = self._page_of(node, name)
                lists[name] += page["nodes"]
                cursors[name] = page["pageInfo"]["endCursor"]
                if not page["pageInfo"]["hasNextPage"]:
                    del cursors[name]
            if not cursors:
                return lists
            data = self.page(queries.SNAPSHOT, _variables(ref), cursors, first=False)
            node = data["repository"]["pullRequest"]
            if node["headRefOid"] != first["headRefOid"]:
                raise HeadMoved

    def _page_of(self, node: Json, name: str) -> Json:
        if name in self.unreadable:
            return _NO_PAGE
        if name == "checks":
            return nodes.within(nodes.head_commit(node), "statusCheckRollup", "contexts") or _NO_PAGE
        return dict(node[name])

    def _thread(self, node: Json, url: str) -> Thread | None:
        page = node["comments"]
        posts = list(page["nodes"])
        while page["pageInfo"]["hasNextPage"]:
            variables = {"thread": node["id"], "after": page["pageInfo"]["endCursor"]}
            page = self._query(queries.REPLIES, variables)["node"]["comments"]
            posts += page["nodes"]
        published = [post for post in posts if post["state"] != "PENDING"]
        if not published:
            return None
        return nodes.thread(node, published, url)

    def _team_settings(self, pull: Pull, repository: Json) -> str | None:
        """The first page, which cannot know the base branch, brought the default branch's file."""
        if pull.base_branch != nodes.within(repository, "defaultBranchRef").get("name"):
            variables = queries.repository(pull.ref.repo)
            variables["settings"] = f"refs/heads/{pull.base_branch}:{TEAM_FILE}"
            repository = self.client.query(queries.TEAM_SETTINGS, variables)["repository"]
        return nodes.text(repository["object"])


def _variables(ref: PullRef) -> Json:
    return {**queries.repository(ref.repo), "number": ref.number, "settings": f"HEAD:{TEAM_FILE}"}
