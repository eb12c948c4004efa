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

let toastTimer;
export function toast(message, bad = false) {
  const node = document.getElementById("toast");
  node.textContent = message;
  node.className = bad ? "shown bad" : "shown";
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => node.classList.remove("shown"), bad ? 9000 : 4000);
}

export const unanswered = () => ({ status: "error", message: "The dashboard did not answer." });

export async function act(name, body = {}) {
  const result = await api(name, body).catch(unanswered);
  toast([result.message, result.error?.fix].filter(Boolean).join(" "), failed(result));
  dispatchEvent(new Event("stale"));
  return result;
}

export function button(label, action, look = "plain") {
  async function onclick({ currentTarget }) {
    currentTarget.disabled = true;
    await Promise.resolve(action()).finally(() => (currentTarget.disabled = false));
  }
  return el(`button.${look}`, { type: "button", onclick }, label);
}

export const link = (url, ...children) => el("a", { href: url, target: "_blank", rel: "noreferrer" }, children);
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

export const inline = (text) => text.split(/`([^`\n]+)`/).map((part, i) => (i % 2 ? el("code", {}, part) : part));

// Paragraphs, code spans and fences: the little Markdown that a finding needs.
export function prose(text) {
  const paragraphs = (part) =>
    part
      .split(/\n{2,}/)
      .filter((p) => p.trim())
      .map((p) => el("p", {}, inline(p.trim())));
  const parts = text.split(/^```.*$/m);
  return el(
    ".prose",
    {},
    parts.map((part, i) => (i % 2 ? el("pre", {}, part.replace(/^\n|\n$/g, "")) : paragraphs(part))),
  );
}
