"""The verbs of review_panel, a function each. They are apart from its parser so that --help loads none of the panel."""

from __future__ import annotations

import contextlib
import json
from argparse import Namespace

from sweeploop.context import Context
from sweeploop.model import Json
from sweeploop.panel import board, checking, dismissing, edits, posting, queue, settings, watch_state, watcher


def setup(args: Namespace, ctx: Context) -> Json:
    from sweeploop.panel import setup

    options = {key: getattr(args, key) for key in ("post", "notes") if getattr(args, key) is not None}
    chosen = {key: getattr(args, key) for key in ("checkout", "repo", "checker", "copy_briefs", "dry_run")}
    return setup.setup(ctx, reviewers=args.reviewer, options=options, **chosen)


def doctor(args: Namespace, ctx: Context) -> Json:
    from sweeploop.doctor import review_panel

    return review_panel.examine(ctx)


def up(args: Namespace, ctx: Context) -> Json:
    if args.foreground:
        return watcher.watch(ctx)
    return watcher.up(ctx)


def down(args: Namespace, ctx: Context) -> Json:
    return watcher.down(ctx)


def pause(args: Namespace, ctx: Context) -> Json:
    return watch_state.set_paused(ctx, True)


def resume(args: Namespace, ctx: Context) -> Json:
    return watch_state.set_paused(ctx, False)


def check(args: Namespace, ctx: Context) -> Json:
    result = checking.check(ctx, dry_run=args.dry_run)
    if args.run and not args.dry_run:
        watcher.work_through(ctx)
    step = board.status(ctx).get("next")
    if step:
        result["next"] = step
    return result


def status(args: Namespace, ctx: Context) -> Json:
    return board.status(ctx)


def pickup(args: Namespace, ctx: Context) -> Json:
    from sweeploop.panel import pickup

    repo, ref = settings.target(ctx, args.pr)
    wishes = pickup.Wishes(args.force, args.fork, args.without, args.revision, args.dry_run)
    return pickup.pickup(ctx, repo, ref, wishes)


def preview(args: Namespace, ctx: Context) -> Json:
    from sweeploop.panel import preview

    return preview.preview(ctx, queue.known(ctx, args.pr), args.output)


def post(args: Namespace, ctx: Context) -> Json:
    wanted = edits.Edits(None, args.verdict, args.drop, args.keep)
    if args.input:
        wanted = wanted._replace(draft=ctx.read_json(args.input))
    ref = queue.known(ctx, args.pr)
    return posting.post(ctx, ref, wanted, revision=args.revision, dry_run=args.dry_run)


def dismiss(args: Namespace, ctx: Context) -> Json:
    ref = queue.known(ctx, args.pr)
    result = dismissing.dismiss(ctx, ref, revision=args.revision, dry_run=args.dry_run)
    if not args.dry_run:
        result["message"] += " `restore` takes that back, and a new request or `pickup` starts another."
    return result


def restore(args: Namespace, ctx: Context) -> Json:
    ref = queue.known(ctx, args.pr)
    return dismissing.restore(ctx, ref, revision=args.revision, dry_run=args.dry_run)


def local(args: Namespace, ctx: Context) -> Json:
    from sweeploop.panel import local

    return local.review(ctx, args.base)


def replay(args: Namespace, ctx: Context) -> Json:
    from sweeploop.panel import replay

    return replay.replay(ctx, *settings.target(ctx, args.pr), args.login)


def recap(args: Namespace, ctx: Context) -> Json | str:
    from sweeploop.panel import recap

    result = recap.recap(ctx, args.period)
    if args.markdown:
        return str(result["markdown"])
    return result


def events(args: Namespace, ctx: Context) -> str:
    from sweeploop.panel import events

    if not args.follow:
        return "\n".join(map(json.dumps, events.after(ctx, args.after)))
    with contextlib.suppress(KeyboardInterrupt, BrokenPipeError):
        for event in events.follow(ctx, args.after):
            print(json.dumps(event), flush=True)  # it never ends, so it cannot be returned
    return ""


def service(args: Namespace, ctx: Context) -> Json:
    from sweeploop.panel import service

    if args.action == "status":
        return service.status(ctx)
    if args.action == "install":
        return service.install(ctx, dry_run=args.dry_run)
    return service.uninstall(ctx, dry_run=args.dry_run)


def dashboard(args: Namespace, ctx: Context) -> Json:
    from sweeploop.panel import dashboard

    if args.stop:
        return dashboard.stop(ctx)
    result = dashboard.serve(ctx, args.port) if args.foreground else dashboard.start(ctx, args.port)
    if args.open:
        import webbrowser

        webbrowser.open(result["url"])
    return result


def menubar(args: Namespace, ctx: Context) -> Json | str:
    from sweeploop.panel import menubar
    from sweeploop.report.panel import SECTIONS

    if args.install:
        return menubar.install(ctx, ctx.cwd / args.install)
    return menubar.menu(ctx, SECTIONS)
