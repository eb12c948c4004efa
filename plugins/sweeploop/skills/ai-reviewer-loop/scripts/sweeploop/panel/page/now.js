// Now: what needs the user, what is ready, what is running, the queue and the last week.

import { lastSeen } from "./draft.js";
import {
  BARS_A_POST,
  TONES,
  act,
  advice,
  api,
  button,
  chip,
  count,
  duration,
  el,
  elapsed,
  failed,
  inline,
  link,
  notice,
  section,
  short,
  toast,
  troubleNotice,
  verdictChip,
} from "./kit.js";
import { openPreview } from "./preview.js";

const logs = new Map(); // by query; each node outlives redraws, and so stays open

export function now(status) {
  const { outage } = status.watcher;
  const problems = status.problems.filter((entry) => entry.message !== outage?.message);
  const waiting = [...problems, ...status.needs_you],
    urgent = waiting.length + status.ready.length;
  const idle = !urgent && !status.running.length && !status.queue.length;
  document.title = urgent ? `(${urgent}) Review panel` : "Review panel";
  const rows = (items, row) => el(".card.rows", {}, items.map(row));
  const readyCards = status.ready.map((item) => ready(item, status.watcher));
  return el(
    ".stack",
    {},
    el("section", {}, watcher(status), outage && notice("red", outage.message, advice(outage))),
    idle && nothing(status),
    section("Needs you", waiting, problems.map(problem), status.needs_you.map(held)),
    section("Ready to post", status.ready, readyCards),
    section("In progress", status.running, status.running.map(running)),
    section("Queue", status.queue, rows(status.queue, queued)),
    section("Last 7 days", status.recent, rows(status.recent, ended)),
  );
}

// Green only if the last look at GitHub went well.
function health({ watcher: { state, outage, checked_at }, repos, problems }) {
  const where = repos.length === 1 ? repos[0] : `${repos.length} repositories`;
  if (state === "stopped") return ["grey", "The watcher is stopped"];
  if (state === "paused") return ["amber", "Paused"];
  if (outage) return ["red", "Cannot use GitHub"];
  if (problems.length) return ["amber", `The last check had ${count(problems.length, "problem")}`];
  if (!checked_at) return ["grey", "Starting"];
  return ["green", `Watching ${where}`];
}

function mode({ repos, posts_itself: automatic }) {
  if (!automatic.length) return "Reviews wait for you to post them";
  if (automatic.length === repos.length) return "Reviews post automatically";
  return `Reviews post automatically in ${automatic.join(", ")}`;
}

function watcher(status) {
  const { state, paused, checked_at, outage } = status.watcher;
  const [tone, title] = health(status);
  const checked = checked_at ? [outage ? "Last check " : "Checked ", elapsed(checked_at, " ago")] : "Not checked yet";
  return el(
    ".watcher",
    {},
    el(`span.dot.${tone}`),
    el(".grow", {}, el("strong", {}, title), el("p.meta", {}, checked, " · ", mode(status))),
    el(
      ".actions",
      {},
      button("Check now", () => act("check"), "plain", "Checking…"),
      (paused || state !== "stopped") && button(paused ? "Resume" : "Pause", () => act(paused ? "resume" : "pause")),
      state === "stopped" ? button("Start", () => act("up"), "primary") : button("Stop", () => act("down")),
    ),
  );
}

function nothing({ repos, watcher: { state, outage } }) {
  const empty = (title, text) => el(".card.empty", {}, el("strong", {}, title), el("p", {}, inline(text)));
  if (!repos.length) return empty("No repository yet", "In a clone of one, run `sweeploop review-panel setup`.");
  if (outage) return empty("New requests cannot be seen", "They appear here once GitHub answers a check again.");
  if (state !== "watching") return empty("Nothing is waiting here", "New requests appear after the next check.");
  return empty("Nothing is waiting for you", "When someone requests your review, it appears here.");
}

function heading(item, ...aside) {
  const facts = [item.pr, item.author, `round ${item.round}`].filter(Boolean).join(" · ");
  const commit = link(`${item.url}/commits/${item.head}`, el("span.commit", {}, short(item.head)));
  return el(
    ".heading",
    {},
    el(
      ".grow",
      {},
      el("h3", {}, link(item.review_url ?? item.url, item.title)),
      el("p.meta", {}, facts, " · ", commit, " · ", elapsed(item.since, " ago")),
    ),
    el(".chips", {}, aside),
  );
}

const about = ({ pr, round, revision }) => ({ "data-pr": pr, "data-shown": `${pr} ${round} ${revision}`, tabindex: -1 });
const card = (item, ...children) => el("article.card", about(item), children);
const actOn = ({ pr, revision }, name, options) => act(name, { pr, revision, ...options });
const pickup = (item, label, options, look) => button(label, () => actOn(item, "pickup", options), look);

async function post(item) {
  const revision = await lastSeen(item);
  return revision ? actOn({ ...item, revision }, "post") : openPreview(item.pr);
}

function dismiss(item) {
  async function action() {
    const result = await actOn(item, "dismiss");
    const undo = () => actOn({ ...item, revision: result.revision }, "restore");
    if (!failed(result)) toast(result.message, { undo });
  }
  return button("Dismiss", action, "quiet");
}

const problem = (entry) => el("article.card", {}, el("h3", {}, entry.subject), troubleNotice(entry));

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
  const actions = el(".actions", {}, choices ?? retry, dismiss(item));
  return card(item, heading(item), troubleNotice(item.trouble), agents(item), actions);
}

// What happens if the user does nothing, where reviews post automatically.
function fate(item, { state }) {
  const needsUser = item.trouble && !item.trouble.post_failed;
  if (item.waits_for === "ask" || item.in_flight || needsUser) return null;
  if (item.waits_for === "edited") return "You have edited or restored it, so it waits for you to post it.";
  if (item.waits_for === "paused") return "It posts automatically once you resume.";
  if (state === "stopped") return "It posts automatically once the watcher starts.";
  return "It posts automatically at the next check. Editing it holds the post.";
}

function marks({ severities, merge_risk: risk, left_out }) {
  const tally = Object.keys(TONES).map((name) => [name, severities.filter((other) => other === name).length]);
  return el(
    ".marks.grow",
    {},
    tally.map(([name, n]) => n > 0 && el(`span.mark.${TONES[name]}`, {}, `${n} ${name}`)),
    !severities.length && el("span.mark.green", {}, "No findings"),
    left_out > 0 && el("span", {}, `${left_out} left out`),
    risk && el("span", { title: risk.reason }, `Merge risk ${risk.level}`),
  );
}

function readyActions(item) {
  const { code, post_failed } = item.trouble ?? {};
  const preview = button("Preview", () => openPreview(item.pr), "primary");
  if (item.in_flight) return [preview];
  if (code === "head_moved") return [dismiss(item), pickup(item, "Review the new commits"), preview];
  if (BARS_A_POST.includes(code)) return [dismiss(item), preview];
  const label = post_failed ? "Post again" : "Post";
  return [dismiss(item), button(label, () => post(item), "plain", "Posting…"), preview];
}

function ready(item, watcher) {
  const chips = [
    item.in_flight && chip("Posting…", "indigo"),
    item.trouble?.post_failed && chip("Post failed", "red"),
    item.edited && chip("Edited"),
    verdictChip(item.verdict, "act"),
  ];
  const next = fate(item, watcher);
  return card(
    item,
    heading(item, chips),
    el("p", {}, inline(item.headline)),
    !item.pushed && pushNotice(item),
    item.trouble && troubleNotice(item.trouble),
    next && el("p.meta", {}, next),
    el(".footing", {}, marks(item), el(".actions", {}, readyActions(item))),
  );
}

function pushNotice({ pushed, restarts, head }) {
  if (pushed) return notice("blue", `The author pushed ${short(pushed)}, so the round restarts at that commit.`);
  return restarts > 0 && notice("blue", `The author pushed, so the round restarted at ${short(head)}.`);
}

function running(item) {
  const stage = chip(item.state === "checking" ? "Checking" : "Reviewing", "indigo");
  return card(item, heading(item, stage, dismiss(item)), pushNotice(item), agents(item));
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
      el("span.meta.outcome", {}, outcome),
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
  const interrupted = item.state === "interrupted";
  const start = pickup(item, interrupted ? "Carry on" : "Start now");
  return el(
    "div",
    about(item),
    heading(item, start, dismiss(item)),
    interrupted && el("p.meta", {}, "It was stopped in mid-round. The drafts that were finished are kept."),
    pushNotice(item),
  );
}

function ended(item) {
  const outcome = item.verdict
    ? verdictChip(item.verdict, "done")
    : chip(item.state === "dismissed" ? "Dismissed" : "Cancelled");
  const restore = item.restorable && button("Restore", () => actOn(item, "restore"), "quiet");
  return el("div", about(item), heading(item, restore, outcome, item.merged && chip("Merged", "indigo")));
}
