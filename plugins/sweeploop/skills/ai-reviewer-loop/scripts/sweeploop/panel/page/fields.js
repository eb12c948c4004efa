// The parts of a review in the preview: each is read as prose, and turns into fields to be edited.

import { WORDS } from "./draft.js";
import { TONES, button, el, inline, prose } from "./kit.js";

const LONGEST = { title: 200, reason: 500, other: 6000 };
const RISKS = ["low", "medium", "high"];

function textField(draft, owner, key, label, { required = false, look = "words" } = {}) {
  const maxlength = LONGEST[key] ?? LONGEST.other;
  const rows = key in LONGEST ? 1 : 4;
  const input = el(`textarea.${look}`, { required, maxlength, rows, spellcheck: String(look === "words") });
  input.value = owner[key] ?? "";
  input.oninput = () => {
    owner[key] = input.value;
    draft.changed({ typing: true });
  };
  return el("label.field", {}, el("span.meta", {}, label), input);
}

export function choice(draft, owner, key, label, names) {
  const options = Object.entries(names).map(([value, name]) => el("option", { value }, name));
  const select = el("select", { "aria-label": label }, options);
  select.value = owner[key];
  select.onchange = () => {
    owner[key] = select.value;
    draft.changed();
  };
  return select;
}

const asNames = (values) => Object.fromEntries(values.map((value) => [value, value]));

// `part` has `read()` and `fields()`, which draw it, and the `keys` of its `words`, which the agents' `original` shares.
function editable(draft, name, part) {
  const content = el("div", {}, part.read());
  const wordsOf = (owner) => structuredClone(Object.fromEntries(part.keys.map((key) => [key, owner[key]])));
  let editing = false;
  let mine = null; // the user's words, while the agents' stand in their place
  function swap() {
    const before = wordsOf(part.words);
    Object.assign(part.words, mine ?? wordsOf(part.original));
    mine = mine ? null : before;
    draft.changed();
    show(true);
  }
  function show(wanted) {
    editing = wanted;
    if (!editing) mine = null;
    const back = part.original && button(mine ? "Bring my words back" : "Restore the agents’ words", swap);
    content.replaceChildren(editing ? el(".fields", {}, part.fields(), back) : part.read());
    toggle.textContent = editing ? "Done" : "Edit";
    toggle.ariaLabel = `${toggle.textContent}: ${name}`;
    content.querySelector("textarea")?.focus();
  }
  function onclick() {
    const blank = editing && content.querySelector(":invalid");
    if (blank) return blank.reportValidity();
    if (!editing) draft.changed(); // even before a word is typed, this holds an automatic post
    show(!editing);
  }
  const toggle = el("button.quiet", { type: "button", "aria-label": `Edit: ${name}`, onclick }, "Edit");
  return { content, toggle };
}

export function summary(draft) {
  const { words, original } = draft;
  const riskLine = ({ level, reason }) => el("p.risk", {}, el("strong", {}, `Merge risk: ${level}. `), inline(reason));
  const riskFields = (risk) => [
    el("label.field", {}, el("span.meta", {}, "Merge risk"), choice(draft, risk, "level", "Merge risk", asNames(RISKS))),
    textField(draft, risk, "reason", "Reason for the risk"),
  ];
  const { content, toggle } = editable(draft, "summary", {
    read: () => el(".prose", {}, prose(words.summary), words.merge_risk && riskLine(words.merge_risk)),
    fields: () => [
      textField(draft, words, "summary", "Summary", { required: true }),
      words.merge_risk && riskFields(words.merge_risk),
    ],
    keys: ["summary", "merge_risk"],
    words,
    original,
  });
  return el(".top", {}, el(".grow", {}, content), toggle);
}

// Returns the card, and a function that brings what it shows up to date.
export function finding(draft, item) {
  const original = [...draft.original.findings, ...draft.original.left_out].find(({ id }) => id === item.id);
  const canSuggest = item.line || item.suggestion;
  const { content, toggle } = editable(draft, item.title, {
    read: () => el(".prose", {}, prose(item.body), item.evidence && prose(`Evidence: ${item.evidence}`)),
    fields: () => [
      textField(draft, item, "title", "Title", { required: true }),
      textField(draft, item, "body", "Comment", { required: true }),
      (item.evidence || original?.evidence) && textField(draft, item, "evidence", "Evidence"),
      canSuggest && textField(draft, item, "suggestion", "Code to suggest in place of the marked lines", { look: "code" }),
    ],
    keys: WORDS,
    words: item,
    original,
  });
  const tick = el("input", { type: "checkbox", checked: !draft.dropped.has(item.id) });
  tick.onchange = () => {
    if (tick.checked) draft.dropped.delete(item.id);
    else draft.dropped.add(item.id);
    draft.changed();
  };
  const severity = choice(draft, item, "severity", `Severity: ${item.title}`, asNames(Object.keys(TONES)));
  const [title, facts, code] = [el("strong.grow"), el("p.meta"), el("pre.excerpt")];
  const top = el(".top", {}, el("label.grow", {}, tick, title), severity, toggle);
  const node = el("article.finding", {}, top, facts, code, content);
  function update() {
    node.classList.toggle("left-out", !tick.checked && Boolean(original)); // the user's own words stay in view
    severity.className = `severity ${TONES[item.severity]}`;
    title.replaceChildren(...inline(item.title));
    facts.textContent = describe(draft, item, original);
    code.replaceChildren(...excerpt(item));
    code.hidden = !code.children.length;
  }
  return { node, update };
}

const PLACEMENTS = { body: "goes in the review’s body", thread: "still open, so the review only links to its thread" };

function describe(draft, item, original) {
  const lines = [item.start_line, item.line].filter(Boolean).join("–");
  const placement = draft.stored.findings.find(({ id }) => id === item.id)?.placement;
  const differs = (key) => (item[key] ?? "") !== (original?.[key] ?? "");
  const facts = [
    lines ? `${item.path}:${lines}` : item.path,
    item.found_by.length > 0 && `found by ${item.found_by.join(", ")}`,
    PLACEMENTS[placement],
    [...WORDS, "severity"].some(differs) && (original ? "edited by you" : "your words, which fit none of the agents’ findings"),
  ];
  return facts.filter(Boolean).join(" · ");
}

function excerpt(item) {
  const first = item.start_line ?? item.line;
  const row = (kind, number, text) => el(`span.${kind}`, {}, el("i", {}, number), text);
  const rows = (item.excerpt ?? []).map(([n, text]) => row(n >= first && n <= item.line ? "flagged" : "around", n, text));
  const proposed = item.suggestion ? item.suggestion.replace(/\n$/, "").split("\n") : [];
  const flagged = rows.findLastIndex((node) => node.className === "flagged");
  rows.splice(flagged + 1, 0, ...proposed.map((text) => row("proposed", "+", text)));
  return rows;
}
