"""The stand-in's state as GraphQL objects. To add a field, add a line to its type."""

from __future__ import annotations

import re
from collections.abc import Callable

from standin import search
from standin.clock import iso
from standin.conversation import Check, Comment, Event, Post, Reaction, Review, Thread, ThreadComment
from standin.graphql import FieldError, connection
from standin.pulls import ChangedFile, PullRequest, WorkflowRun
from standin.repository import Repository
from standin.store import Store
from standin.wire import Json

REACTIONS = {"+1": "THUMBS_UP", "-1": "THUMBS_DOWN"}


def node(kind: str, /, **fields: object) -> Json:
    return {"__typename": kind, **fields}


def actor(login: str | None) -> Json | None:
    if login is None:
        return None
    return node("Bot" if login.endswith("[bot]") else "User", login=login.removesuffix("[bot]"))


class Schema:
    def __init__(self, github: Store, viewer: str) -> None:
        self.github, self.viewer = github, viewer

    def root(self) -> Json:
        def repository(owner: str, name: str) -> Json:
            if repo := self.github.repos.get(f"{owner}/{name}".lower()):
                return self.repository(repo)
            raise FieldError("NOT_FOUND", f"Could not resolve to a Repository with the name '{owner}/{name}'.")

        def found(query: str, type: str, **paging: object) -> Json:
            pulls = search.pull_requests(self.github, self.viewer, query)
            return connection(pulls, self.pull)(**paging) | {"issueCount": len(pulls)}

        return node(
            "Query",
            viewer=node("User", login=self.viewer),
            repository=repository,
            node=self.by_id,
            nodes=lambda ids: [self.by_id(id) for id in ids],
            search=found,
        )

    def find(self, id: str):
        number = id.rpartition("_")[2]
        thing = self.github.objects.get(int(number)) if number.isdigit() else None
        if getattr(thing, "node_id", None) != id:
            raise FieldError("NOT_FOUND", f"Could not resolve to a node with the global id of '{id}'.")
        return thing

    def by_id(self, id: str) -> Json:
        thing = self.find(id)
        views = {PullRequest: self.pull, Thread: self.thread, Review: self.review, Comment: self.comment}
        return views.get(type(thing), self.thread_comment)(thing)

    def repository(self, repo: Repository) -> Json:
        pulls = [pr for pr in self.github.pulls if pr.repo is repo]

        def pull(number: int) -> Json:
            for pr in pulls:
                if pr.number == number:
                    return self.pull(pr)
            raise FieldError("NOT_FOUND", f"Could not resolve to a PullRequest with the number of {number}.")

        def find_object(expression: str) -> Json | None:
            revision, _, path = expression.partition(":")
            branch = "main" if revision == "HEAD" else revision.removeprefix("refs/heads/")
            commit = revision if re.fullmatch("[0-9a-f]{40}", revision) else repo.tip(branch)
            return self.blob(repo, commit, path) if commit else None

        owner, _, name = repo.name.partition("/")
        return node(
            "Repository",
            name=name,
            nameWithOwner=repo.name,
            owner=actor(owner),
            url=repo.url,
            isFork=repo.parent is not None,
            parent=lambda: repo.parent and self.repository(repo.parent),
            defaultBranchRef=lambda: self.ref(repo, "main"),
            viewerPermission=repo.permissions.get(self.viewer, "read").upper(),
            pullRequest=pull,
            pullRequests=self.pulls(pulls),
            ref=lambda qualifiedName: self.ref(repo, qualifiedName.removeprefix("refs/heads/")),
            object=find_object,
        )

    def ref(self, repo: Repository, branch: str) -> Json | None:
        if not (tip := repo.tip(branch)):
            return None
        pulls = [pr for pr in self.github.pulls if pr.head_repo is repo and pr.branch == branch]
        return node("Ref", name=branch, target=self.commit(repo, tip), associatedPullRequests=self.pulls(pulls))

    def pulls(self, pulls: list[PullRequest]) -> Callable[..., Json]:
        def matching(headRefName: str = "", states: str | list[str] = "", orderBy: Json | None = None) -> list:
            chosen = [pr for pr in pulls if headRefName in ("", pr.branch) and (not states or pr.state in states)]
            return chosen[::-1] if orderBy and orderBy["direction"] == "DESC" else chosen

        return connection(matching, self.pull)

    def blob(self, repo: Repository, commit: str, path: str) -> Json | None:
        text = repo.read(commit, path)
        return None if text is None else node("Blob", text=text, isTruncated=False, isBinary=False)

    def commit(self, repo: Repository, oid: str) -> Json:
        def rollup() -> Json | None:
            if self.github.hides_checks:
                raise FieldError("FORBIDDEN", "Resource not accessible by personal access token")
            unshown = {run.id for run in self.workflow_runs() if run.event == "dynamic"}
            checks = [check for pr in self.github.pulls for check in pr.checks if check.commit == oid]
            checks = [check for check in checks if check.run_id not in unshown]
            return node("StatusCheckRollup", contexts=connection(checks, self.check)) if checks else None

        def file(path: str) -> Json:
            if blob := self.blob(repo, oid, path):
                return node("TreeEntry", object=blob)
            raise FieldError("NOT_FOUND", f"Could not resolve file for path '{path}'.")

        def runs() -> list[tuple[PullRequest, WorkflowRun]]:
            return [(pr, run) for pr in self.github.pulls for run in pr.workflow_runs if run.commit == oid]

        suites = connection(runs, lambda pair: self.suite(*pair))
        return node("Commit", oid=oid, statusCheckRollup=rollup, checkSuites=suites, file=file)

    def suite(self, pr: PullRequest, run: WorkflowRun) -> Json:
        outcome = pr.outcome(run)
        return node(
            "CheckSuite",
            status="COMPLETED" if outcome else "IN_PROGRESS",
            conclusion=outcome and outcome.upper(),
            createdAt=iso(run.at),
            branch=node("Ref", name=pr.branch),
            workflowRun=self.workflow_run(run.id),
        )

    def workflow_runs(self) -> list[WorkflowRun]:
        return [run for pr in self.github.pulls for run in pr.workflow_runs]

    def workflow_run(self, id: int) -> Json | None:
        for run in self.workflow_runs():
            if run.id == id:
                workflow = node("Workflow", databaseId=run.workflow_id, name=run.workflow)
                return node("WorkflowRun", url=run.url, event=run.event, workflow=workflow)
        return None

    def pull(self, pr: PullRequest) -> Json:
        def reviews(states: str | list[str] = "", author: str = "") -> list[Review]:
            visible = [r for r in pr.reviews if r.visible_to(self.viewer) and author in ("", r.author)]
            return [review for review in visible if not states or review.state in states]

        def threads() -> list[Thread]:
            return [thread for thread in pr.threads if thread.comments[0].review.visible_to(self.viewer)]

        def events(itemTypes: list[str]) -> list[Event]:
            if itemTypes == ["HEAD_REF_FORCE_PUSHED_EVENT"]:
                pushes = [push for push in pr.head_repo.pushes if push.branch == pr.branch][1:]
                forced = [push for push in pushes if push.before not in pr.head_repo.history(push.after)]
                return [Event(0, "head_ref_force_pushed", pr.author, None, push.at) for push in forced]
            return [event for event in pr.events if f"{event.kind.upper()}_EVENT" in itemTypes]

        return node(
            "PullRequest",
            id=pr.node_id,
            number=pr.number,
            url=pr.url,
            title=pr.title,
            body=pr.body,
            state=pr.state,
            isDraft=pr.is_draft,
            mergeable=pr.mergeable,
            mergeStateStatus=pr.merge_state,
            reviewDecision=pr.review_decision,
            autoMergeRequest=node("AutoMergeRequest", enabledAt=iso(pr.created_at)) if pr.auto_merge else None,
            isInMergeQueue=pr.queued,
            createdAt=iso(pr.created_at),
            author=actor(pr.author),
            authorAssociation=pr.association(pr.author),
            viewerDidAuthor=pr.author == self.viewer,
            repository=lambda: self.repository(pr.repo),
            isCrossRepository=pr.head_repo is not pr.repo,
            headRepository=lambda: self.repository(pr.head_repo),
            headRepositoryOwner=actor(pr.head_repo.name.partition("/")[0]),
            headRefName=pr.branch,
            headRefOid=pr.shown_head,
            headRef=lambda: self.ref(pr.head_repo, pr.branch),
            baseRefName=pr.base_branch,
            baseRefOid=pr.base,
            baseRef=lambda: self.ref(pr.repo, pr.base_branch),
            additions=lambda: sum(file.additions for file in pr.files()),
            deletions=lambda: sum(file.deletions for file in pr.files()),
            changedFiles=lambda: len(pr.files()),
            files=connection(pr.files, self.file),
            commits=connection(pr.commits, lambda oid: node("PullRequestCommit", commit=self.commit(pr.repo, oid))),
            comments=connection(pr.comments, self.comment),
            reviews=connection(reviews, self.review),
            reviewThreads=connection(threads, self.thread),
            reviewRequests=connection(pr.requested, lambda who: node("ReviewRequest", requestedReviewer=actor(who))),
            timelineItems=connection(events, self.event),
            **self.reactable(pr.reactions),
        )

    def file(self, file: ChangedFile) -> Json:
        change = "DELETED" if file.status == "removed" else file.status.upper()
        sizes = {"additions": file.additions, "deletions": file.deletions}
        return node("PullRequestChangedFile", path=file.path, changeType=change, **sizes)

    def thread(self, thread: Thread) -> Json:
        def comments() -> list[ThreadComment]:
            return [comment for comment in thread.comments if comment.review.visible_to(self.viewer)]

        return node(
            "PullRequestReviewThread",
            id=thread.node_id,
            isResolved=thread.resolved,
            resolvedBy=actor(thread.resolved_by),
            isOutdated=lambda: thread.outdated,
            diffSide=thread.side,
            startDiffSide=thread.start_side,
            viewerCanReply=True,
            viewerCanResolve=self.may_resolve(thread) and not thread.resolved,
            viewerCanUnresolve=self.may_resolve(thread) and thread.resolved,
            comments=connection(comments, self.thread_comment),
            **self.place(thread),
        )

    def may_resolve(self, thread: Thread) -> bool:
        return self.viewer == thread.pr.author or thread.pr.repo.can_push(self.viewer)

    def place(self, thread: Thread) -> Json:
        return {
            "path": thread.path,
            "line": lambda: thread.line,
            "startLine": lambda: thread.start_line,
            "originalLine": thread.original_line,
            "originalStartLine": thread.original_start_line,
            "subjectType": "LINE" if thread.original_line else "FILE",
        }

    def post(self, kind: str, post: Post) -> Json:
        return node(
            kind,
            id=post.node_id,
            fullDatabaseId=str(post.id),
            databaseId=post.id,
            url=post.url,
            author=actor(post.author),
            authorAssociation=post.pr.association(post.author),
            viewerDidAuthor=post.author == self.viewer,
            body=post.body,
            createdAt=iso(post.created_at),
            updatedAt=iso(post.updated_at),
            lastEditedAt=iso(post.edited_at),
            editor=actor(post.editor),
            **self.reactable(post.reactions),
        )

    def comment(self, comment: Comment) -> Json:
        return self.post("IssueComment", comment)

    def review(self, review: Review) -> Json:
        return self.post("PullRequestReview", review) | {
            "state": review.state,
            "submittedAt": iso(review.submitted_at),
            "commit": self.commit(review.pr.repo, review.commit),
            "authorCanPushToRepository": review.pr.repo.can_push(review.author),
            "comments": connection(lambda: review.comments, self.thread_comment),
        }

    def thread_comment(self, comment: ThreadComment) -> Json:
        thread, repo = comment.thread, comment.pr.repo
        return self.post("PullRequestReviewComment", comment) | {
            "state": "PENDING" if comment.review.state == "PENDING" else "SUBMITTED",
            "diffHunk": lambda: thread.hunk,
            "outdated": lambda: thread.outdated,
            "commit": lambda: self.commit(repo, thread.commit if thread.outdated else comment.pr.shown_head),
            "originalCommit": lambda: self.commit(repo, thread.commit),
            "pullRequestReview": lambda: self.review(comment.review),
            "replyTo": lambda: comment.reply_to and self.thread_comment(comment.reply_to),
            **self.place(thread),
        }

    def reactable(self, reactions: list[Reaction]) -> Json:
        def spelled(reaction: Reaction) -> str:
            return REACTIONS.get(reaction.content, reaction.content.upper())

        def view(reaction: Reaction) -> Json:
            user = node("User", login=reaction.author)  # the schema has no Bot here
            return node("Reaction", content=spelled(reaction), createdAt=iso(reaction.at), user=user)

        return {"reactions": connection(lambda content="": [r for r in reactions if content in ("", spelled(r))], view)}

    def event(self, event: Event) -> Json:
        people = {"actor": actor(event.actor), "requestedReviewer": actor(event.reviewer)}
        kind = f"{event.kind.title().replace('_', '')}Event"
        return node(kind, id=f"Event_{event.id}", createdAt=iso(event.at), **people)

    def check(self, check: Check) -> Json:
        if check.kind == "StatusContext":
            return node(
                check.kind,
                context=check.name,
                state=(check.conclusion or "pending").upper(),
                description=check.summary,
                creator=actor(check.app),
                createdAt=iso(check.at),
                targetUrl=check.url,
            )
        return node(
            check.kind,
            databaseId=check.id,
            name=check.name,
            status="COMPLETED" if check.conclusion else "IN_PROGRESS",
            conclusion=check.conclusion and check.conclusion.upper(),
            title=check.title,
            summary=check.summary,
            text=None,
            startedAt=iso(check.at),
            completedAt=iso(check.at) if check.conclusion else None,
            detailsUrl=check.url,
            url=check.url,
            checkSuite=node("CheckSuite", app=node("App", slug=check.app), workflowRun=self.workflow_run(check.run_id)),
        )
