// Now: what needs the user, what is ready, what is running, the queue and the last week.

import {
  TONES,
  act,
  api,
  button,
  chip,
  count,
  duration,
  el,
  elapsed,
  inline,
  link,
  section,
  verdictChip,
} from "./kit.js";
import { openPreview } from "./preview.js";

const logs = new Map(); // by query; each node outlives redraws, and so stays open

export function now(status) {
  const waiting = [...status.problems, ...status.needs_you],
    urgent = waiting.length + status.ready.length;
  const idle = !urgent && !status.running.length && !status.queue.length;
  document.title = urgent ? `(${urgent}) Review panel` : "Review panel";
  return el(
    ".stack",
    {},
    watcher(status),
    idle && nothing(status),
    section("Needs you", waiting, status.problems.map(problem), status.needs_you.map(held)),
    section("Ready to post", status.ready, status.ready.map(ready)),
    section("In progress", status.running, status.running.map(running)),
    section("Queue", status.queue, el(".card.rows", {}, status.queue.map(queued))),
    section("Last 7 days", status.recent, el(".card.rows", {}, status.recent.map(ended))),
  );
}

function watcher({ watcher: { state, paused, checked_at }, repos }) {
  const where = repos.length === 1 ? repos[0] : `${repos.length} repositories`;
  const title = { watching: `Watching ${where}`, paused: "Paused", stopped: "The watcher is stopped" }[state];
  return el(
    ".watcher",
    {},
    el(`span.dot.${state}`),
    el(
      ".grow",
      {},
      el("strong", {}, title),
      el("p.meta", {}, checked_at ? ["Checked ", elapsed(checked_at, " ago")] : "Not checked yet"),
    ),
    el(
      ".actions",
      {},
      button("Check now", () => act("check")),
      (paused || state !== "stopped") && button(paused ? "Resume" : "Pause", () => act(paused ? "resume" : "pause")),
      state === "stopped" ? button("Start", () => act("up"), "primary") : button("Stop", () => act("down")),
    ),
  );
}

function nothing({ repos }) {
  return el(
    ".card.empty",
    {},
    el("strong", {}, repos.length ? "Nothing is waiting for you" : "No repository yet"),
    el(
      "p",
      {},
      inline(
        repos.length
          ? "When someone requests your review, it appears here."
          : "In a clone of one, run `sweeploop review-panel setup`.",
      ),
    ),
  );
}

function heading(item, ...aside) {
  const facts = [item.pr, item.author, `round ${item.round}`].filter(Boolean).join(" · ");
  return el(
    ".heading",
    {},
    el(
      ".grow",
      {},
      el("h3", {}, link(item.review_url ?? item.url, item.title)),
      el("p.meta", {}, facts, " · ", elapsed(item.since, " ago")),
    ),
    el(".chips", {}, aside),
  );
}

const card = (item, ...children) => el("article.card", { "data-pr": item.pr }, children);
const notice = ({ message }, advice) =>
  el(".notice", {}, el("p", {}, inline(message)), advice && el("p.meta", {}, inline(advice)));
const pickup = (item, label, options, look) => button(label, () => act("pickup", { pr: item.pr, ...options }), look);

function dismiss(item) {
  const sure = () => !item.verdict || confirm(`Dismiss the review of ${item.pr} without posting it?`);
  return button("Dismiss", () => sure() && act("dismiss", { pr: item.pr }), "quiet");
}

const problem = (entry) => el("article.card", {}, el("h3", {}, entry.subject), notice(entry, entry.fix));

function held(item) {
  const { without } = item;
  const choices = {
    fork_consent: [
      pickup(item, "Review without running it", { fork: "read" }, "primary"),
      pickup(item, "Allow its tests to run", { fork: "run" }),
    ],
    capped: pickup(item, "Run one more round", { force: true }, "primary"),
  }[item.trouble.code];
  const retry = [
    pickup(item, "Try again", {}, "primary"),
    without && pickup(item, `Go on without ${without.join(" and ")}`, { without }),
  ];
  const advice = !choices && item.trouble.code !== "head_keeps_moving" && item.trouble.fix.split("\n")[0];
  return card(
    item,
    heading(item),
    notice(item.trouble, advice),
    agents(item),
    el(".actions", {}, choices ?? retry, dismiss(item)),
  );
}

function ready(item) {
  const { pr, revision, verdict, severities, merge_risk: risk } = item;
  const mend = {
    verdict_mismatch: "In the preview, change the verdict or leave findings out.",
    first_person: "To reword it, save it with `preview --output FILE`, and send it with `post --input FILE`.",
  }[item.trouble?.code];
  const tally = Object.keys(TONES).map((name) => [name, severities.filter((other) => other === name).length]);
  return card(
    item,
    heading(item, verdictChip(verdict, "act")),
    el("p", {}, inline(item.headline)),
    item.trouble && notice(item.trouble, mend),
    el(
      ".footing",
      {},
      el(
        ".marks.grow",
        {},
        severities.length
          ? tally.map(([name, n]) => n > 0 && el(`span.mark.${TONES[name]}`, {}, `${n} ${name}`))
          : el("span.mark.green", {}, "No findings"),
        risk && el("span", { title: risk.reason }, `Merge risk ${risk.level}`),
      ),
      el(
        ".actions",
        {},
        dismiss(item),
        item.trouble?.code === "head_moved"
          ? pickup(item, "Review the new commits")
          : !mend && button("Post", () => act("post", { pr, revision, verdict, drop: [] })),
        button("Preview", () => openPreview(pr), "primary"),
      ),
    ),
  );
}

function running(item) {
  const stage = chip(item.state === "checking" ? "Checking" : "Reviewing", "indigo");
  return card(item, heading(item, stage, dismiss(item)), agents(item));
}

function agents(item) {
  return (
    item.agents.length > 0 &&
    el(
      ".agents",
      {},
      item.agents.map((agent) => agentRow(item, agent)),
    )
  );
}

function agentRow({ pr }, agent) {
  const query = String(new URLSearchParams({ pr, role: agent.role, name: agent.name }));
  if (!logs.has(query))
    logs.set(query, el("details", { ontoggle: refreshLogs }, el("summary"), el("pre.log", { tabindex: 0 })));
  const outcome = {
    running: ["Working · ", elapsed(agent.since)],
    done: `${count(agent.findings, "finding")} · ${duration(agent.seconds)}`,
    failed: "Failed",
    skipped: "Left out",
  }[agent.state];
  logs
    .get(query)
    .firstChild.replaceChildren(
      el(`span.dot.${agent.state}`),
      el("strong", {}, agent.name),
      el("span.meta.grow", {}, agent.model),
      el("span.meta", {}, outcome),
    );
  return logs.get(query);
}

export function refreshLogs() {
  logs.forEach(async (details, query) => {
    if (!details.open || !details.isConnected) return;
    const pane = details.lastChild,
      text = (await api(`log?${query}`).catch(() => ({}))).text || "Nothing yet.";
    const following = !pane.scrollTop || pane.scrollHeight - pane.scrollTop - pane.clientHeight < 30;
    if (pane.textContent === text) return;
    pane.textContent = text;
    if (following) pane.scrollTop = pane.scrollHeight;
  });
}

function queued(item) {
  const start = pickup(item, item.state === "interrupted" ? "Carry on" : "Start now");
  return el("div", { "data-pr": item.pr }, heading(item, start, dismiss(item)));
}

function ended(item) {
  const outcome = item.verdict
    ? verdictChip(item.verdict, "done")
    : chip(item.state === "dismissed" ? "Dismissed" : "Cancelled");
  return el("div", { "data-pr": item.pr }, heading(item, outcome, item.merged && chip("Merged", "indigo")));
}
