// Chooses the view from the address, and keeps it fresh.

import { advice, api, el, showElapsed } from "./kit.js";
import { now, refreshLogs } from "./now.js";
import { follow } from "./preview.js";
import { recap } from "./recap.js";

const SETTLE_MS = 700;
const view = document.getElementById("view"),
  offline = document.getElementById("offline");
let drawn = "",
  latest = 0,
  focused = null; // the control of the view that the keyboard was last on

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
  restoreFocus();
  document.querySelectorAll("time[data-suffix]").forEach(showElapsed);
  if (data?.watcher) follow(data, asked);
  if (data) refreshLogs();
}

// Only when something changed, so that reading is not disturbed.
function draw(data, period) {
  const before = new Map(rounds().map((node) => [place(node), node.dataset.since ?? -Infinity]));
  drawn = JSON.stringify(data);
  view.replaceChildren(data.error ? trouble(data.error) : period ? recap(data) : now(data));
  if (before.size) rounds().forEach((node) => settle(node, before.get(place(node)) ?? performance.now()));
}

// A redraw replaces the controls. If that one has no successor, its card takes the focus, never another button.
function restoreFocus() {
  const isLost = focused && document.activeElement === document.body;
  if (!isLost) return;
  const card = [...view.querySelectorAll("[data-pr]")].find((node) => node.dataset.pr === focused.pr);
  const controls = [...(card ?? view).querySelectorAll("a, button, summary")];
  const isSame = (node) => node === focused.node || node.textContent === focused.label;
  const isGone = focused.pr && !card;
  const target = isGone ? view : (controls.find(isSame) ?? card ?? view);
  target.focus({ preventScroll: true });
}

function rememberFocus({ target: node }) {
  focused = { node, label: node.textContent, pr: node.closest("[data-pr]")?.dataset.pr };
}

// The second click of a double click is never a wish, nor is a held key: by then another control may be there.
function ignoreEcho(event) {
  const isEcho = event.detail > 1 || (event.repeat && event.key === "Enter");
  const isOnControl = event.target.closest("a, button, label:has(input)");
  if (!(isEcho && isOnControl)) return;
  event.preventDefault();
  event.stopPropagation();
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

view.addEventListener("focusin", rememberFocus);
addEventListener("pointerdown", () => (focused = null));
for (const event of ["click", "keydown"]) addEventListener(event, ignoreEcho, { capture: true });
addEventListener("hashchange", () => scrollTo(0, 0));
for (const event of ["hashchange", "stale", "focus"]) addEventListener(event, refresh);
poll();
