// Chooses the view from the address, and keeps it fresh.

import { advice, api, el, showElapsed } from "./kit.js";
import { now, refreshLogs } from "./now.js";
import { follow } from "./preview.js";
import { recap } from "./recap.js";

const SETTLE_MS = 700;
const view = document.getElementById("view"),
  offline = document.getElementById("offline");
let drawn = "",
  latest = 0;

async function refresh() {
  const period = location.hash.match(/^#recap\/(today|week|30d)$/)?.[1],
    asked = performance.now(),
    turn = ++latest;
  document.getElementById("tab-now").ariaCurrent = period ? null : "page";
  document.getElementById("tab-recap").ariaCurrent = period ? "page" : null;
  const data = await api(period ? `recap?period=${period}` : "status").catch(() => null);
  if (turn !== latest) return;
  offline.hidden = Boolean(data);
  view.inert = !data;
  offline.textContent = "The dashboard has stopped. Run “sweeploop review-panel dashboard” for a new link.";
  if (data && JSON.stringify(data) !== drawn) draw(data, period);
  document.querySelectorAll("time[data-suffix]").forEach(showElapsed);
  if (data?.watcher) follow(data, asked);
  if (data) refreshLogs();
}

// Only when something changed, and with the focus put back, so that reading and tabbing are not disturbed.
function draw(data, period) {
  const controls = () => [...view.querySelectorAll("a, button, summary")];
  const identity = (node) => `${node.closest("[data-pr]")?.dataset.pr} ${node.textContent}`;
  const focused = view.contains(document.activeElement) && identity(document.activeElement);
  const before = new Map(rounds().map((node) => [place(node), node.dataset.since ?? -Infinity]));
  drawn = JSON.stringify(data);
  view.replaceChildren(data.error ? trouble(data.error) : period ? recap(data) : now(data));
  if (before.size) rounds().forEach((node) => settle(node, before.get(place(node)) ?? performance.now()));
  controls()
    .find((node) => identity(node) === focused)
    ?.focus({ preventScroll: true });
}

const rounds = () => [...view.querySelectorAll("[data-shown]")];
const place = (node) => `${node.dataset.shown} ${node.offsetTop} ${node.offsetHeight}`;

// A click on a round that has just moved or changed was aimed at something else, so it is ignored for a moment.
function settle(node, since) {
  const left = SETTLE_MS - (performance.now() - since);
  if (!(left > 0)) return;
  const disable = (state) => node.querySelectorAll("button").forEach((control) => (control.ariaDisabled = state));
  node.dataset.since = since;
  disable("true");
  setTimeout(() => disable(null), left);
}

const trouble = (error) => el(".card.empty", {}, el("strong", {}, error.message), el("p", {}, advice(error)));

async function poll() {
  await refresh();
  setTimeout(poll, document.hidden ? 20000 : 2000);
}

addEventListener("hashchange", () => scrollTo(0, 0));
for (const event of ["hashchange", "stale", "focus"]) addEventListener(event, refresh);
poll();
