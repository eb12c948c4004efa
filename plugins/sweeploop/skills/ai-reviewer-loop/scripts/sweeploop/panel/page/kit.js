// What the views share. Titles, logs and findings come from strangers and agents, so nothing here parses HTML.

export function el(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag || "div");
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) node[name] = value;
    else if (value || value === 0) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

export async function api(path, body) {
  const reply = await fetch(`api/${path}`, body && { method: "POST", body: JSON.stringify(body) });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

export const failed = (result) => ["error", "failed"].includes(result.status) || "reason" in result;
export const unanswered = () => ({ status: "error", message: "The dashboard did not answer." });
export const ask = (path, body) => api(path, body).catch(unanswered);

// A trouble's own `fix` is written for a terminal, and often for an agent. These are for a person at this page.
const ADVICE = {
  github_unavailable: "GitHub or your connection may be down.",
  github_rate_limited: "That passes by itself, usually within the hour.",
  git_failed: "See that `git fetch` works in your clone without asking for anything.",
  untrusted_certificate: "Add your company’s or proxy’s root certificate to the system’s store.",
  not_writable: "Check that folder’s permissions and free space.",
  sandboxed: "Start the panel from a terminal of your own.",
  verdict_mismatch: "Change the verdict or a severity, or leave findings out.",
  first_person: "An agent’s “I” would speak for you, so reword that sentence. Your own words may say “I”.",
  not_requested: "You can still post it yourself.",
  words_set_aside: "Preview shows them, unticked. Tick them to post them too.",
};
export const BARS_A_POST = ["head_moved", "closed", "verdict_mismatch", "first_person"];
const HAS_A_BUTTON = ["fork_consent", "capped", "head_moved", "head_keeps_moving", "closed", "review_changed"];

export function advice({ code, fix = "" }) {
  if (HAS_A_BUTTON.includes(code)) return "";
  return ADVICE[code] ?? fix.split("\n")[0];
}

export function notice(tone, message, more, ...controls) {
  const words = el(".grow", {}, el("p", {}, inline(message)), more && el("p.meta", {}, inline(more)));
  return el(`.notice.${tone}`, {}, words, controls);
}

export function troubleNotice(trouble, control) {
  if (!trouble.post_failed) return notice("amber", trouble.message, advice(trouble), control);
  const safe = "The review is saved, and posting again never posts it twice.";
  const more = trouble.code === "interrupted" ? safe : `${advice(trouble)} ${safe}`;
  return notice("red", `The post failed. ${trouble.message}`, more);
}

let toastTimer;
export function toast(message, { bad = false, undo } = {}) {
  const node = document.getElementById("toast");
  const hide = () => node.classList.remove("shown");
  node.replaceChildren(el("span", {}, inline(message)), undo ? button("Undo", undo, "quiet") : "");
  node.className = bad ? "shown bad" : "shown";
  clearTimeout(toastTimer);
  toastTimer = setTimeout(hide, bad || undo ? 9000 : 4000);
}

export const stale = () => dispatchEvent(new Event("stale"));

export async function act(name, body = {}) {
  const result = await ask(name, body);
  const more = result.error ? advice(result.error) : "";
  toast(`${result.message}\n${more}`.trim(), { bad: failed(result) });
  stale();
  return result;
}

export function button(label, action, look = "plain", busyLabel = label) {
  const node = el(`button.${look}`, { type: "button" }, label);
  node.onclick = async () => {
    if (node.ariaBusy || node.ariaDisabled) return;
    node.ariaBusy = "true";
    node.textContent = busyLabel;
    try {
      await action();
    } finally {
      node.ariaBusy = null;
      node.textContent = label;
    }
  };
  return node;
}

export const link = (url, ...children) => el("a", { href: url, target: "_blank", rel: "noreferrer" }, children);
export const short = (commit) => commit.slice(0, 7);
export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export function duration(seconds) {
  const minutes = Math.floor(Math.max(0, seconds) / 60), // GitHub's clock may be ahead of this one
    hours = Math.floor(minutes / 60);
  if (hours >= 48) return `${Math.floor(hours / 24)}d`;
  if (hours) return minutes % 60 ? `${hours}h ${minutes % 60}m` : `${hours}h`;
  return minutes ? `${minutes}m` : `${Math.max(0, Math.floor(seconds))}s`;
}

export function elapsed(since, suffix = "") {
  return showElapsed(
    el("time", { datetime: since, title: new Date(since).toLocaleString(), "data-suffix": suffix || " " }),
  );
}

export function showElapsed(node) {
  const text = duration((Date.now() - Date.parse(node.dateTime)) / 1000);
  node.textContent = `${text.split(" ")[0]}${node.dataset.suffix}`.trim();
  return node;
}

export const VERDICTS = {
  approve: { act: "Approve", done: "Approved", tone: "green" },
  comment: { act: "Comment", done: "Commented", tone: "blue" },
  request_changes: { act: "Request changes", done: "Changes requested", tone: "red" },
};
export const TONES = { critical: "red", high: "red", medium: "amber", low: "grey" };
export const chip = (text, tone = "grey") => el(`span.chip.${tone}`, {}, text);
export const verdictChip = (verdict, tense) => chip(VERDICTS[verdict][tense], VERDICTS[verdict].tone);

export function section(title, items, ...children) {
  return items.length > 0 && el("section", {}, el("h2", {}, title, el("span.tally", {}, items.length)), children);
}

export function inline(text) {
  const marked = (part) =>
    part.startsWith("`") ? el("code", {}, part.slice(1, -1)) : el("strong", {}, inline(part.slice(2, -2)));
  return text.split(/(`[^`\n]+`|\*\*(?!\s)[^*\n]*[^*\s]\*\*)/).map((part, i) => (i % 2 ? marked(part) : part));
}

// Paragraphs, bold, code spans and fences: the little Markdown that a finding needs.
export function prose(text) {
  const paragraphs = (part) =>
    part
      .split(/\n{2,}/)
      .filter((p) => p.trim())
      .map((p) => el("p", {}, inline(p.trim())));
  const parts = text.split(/^(?:```|~~~).*$/m);
  return el(
    ".prose",
    {},
    parts.map((part, i) => (i % 2 ? el("pre", {}, part.replace(/^\n|\n$/g, "")) : paragraphs(part))),
  );
}
