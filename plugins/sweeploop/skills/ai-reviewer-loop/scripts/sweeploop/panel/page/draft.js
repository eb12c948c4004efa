// The review as the user edits it. Every change is saved with the stored review, one at a time and in order.

import { TONES, ask, failed, stale } from "./kit.js";

const TYPING_MS = 300;
export const WORDS = ["title", "body", "evidence", "suggestion"];
const SENT = ["id", "path", "start_line", "line", "severity", ...WORDS];
const edited = new Map(); // by pull request, so that closing the preview loses nothing that is not saved yet

addEventListener("beforeunload", (event) => {
  if ([...edited.keys()].some(unsavedDraft)) event.preventDefault();
});

export function unsavedDraft(pr) {
  const draft = edited.get(pr);
  return draft && !draft.isSaved ? draft : null;
}

// The revision that the user last saw: a card lags behind edits that were just made. Null if those cannot be saved.
export async function lastSeen({ pr, revision }) {
  const draft = edited.get(pr);
  if (!draft?.revisions.has(revision)) return revision;
  return (await draft.save()) ? draft.stored.revision : null;
}

export class Draft {
  failure = null; // why the last save failed
  savedAt = 0;
  onchange = () => {};
  #saving = Promise.resolve();
  #version = 0;
  #savedVersion = 0;
  #timer;

  constructor(review) {
    this.stored = review; // as the server last described it
    this.revisions = new Set([review.revision]);
    this.original = review.original ?? review;
    this.words = structuredClone({ summary: review.summary, verdict: review.verdict, merge_risk: review.merge_risk });
    this.dropped = new Set(review.left_out.map(({ id }) => id));
    const rank = ({ severity }) => Object.keys(TONES).indexOf(severity);
    this.findings = structuredClone([...review.findings, ...review.left_out]).sort((a, b) => rank(a) - rank(b));
  }

  get isSaved() {
    return this.#savedVersion === this.#version;
  }

  get hasBlank() {
    const texts = this.findings.flatMap(({ id, title, body }) => (this.dropped.has(id) ? [] : [title, body]));
    return [this.words.summary, ...texts].some((text) => !text.trim());
  }

  changed({ typing = false } = {}) {
    this.#version++;
    edited.set(this.stored.pr, this);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.save(), typing ? TYPING_MS : 0);
    this.onchange();
  }

  // Resolves to whether the server has all that the page shows.
  save() {
    clearTimeout(this.#timer);
    this.#saving = this.#saving.then(() => this.isSaved || this.#send());
    return this.#saving;
  }

  // Gives up saving, and returns the texts that the server lacks.
  abandon() {
    if (this.isSaved) return [];
    clearTimeout(this.#timer);
    this.#savedVersion = this.#version;
    const texts = ({ summary, merge_risk }, findings) => [
      summary,
      merge_risk?.reason,
      ...findings.flatMap((finding) => WORDS.map((key) => finding[key])),
    ];
    const saved = texts(this.stored, this.#savedFindings);
    return texts(this.words, this.findings).filter((text) => text?.trim() && !saved.includes(text));
  }

  get #savedFindings() {
    return [...this.stored.findings, ...this.stored.left_out];
  }

  async #send() {
    const { pr, revision } = this.stored,
      version = this.#version;
    const result = await ask("edit", { pr, revision, draft: this.#asDraft(), drop: [...this.dropped] });
    this.failure = failed(result) ? result : null;
    if (!this.failure) {
      this.stored = result;
      this.savedAt = performance.now();
      this.#savedVersion = Math.max(version, this.#savedVersion);
      this.revisions.add(result.revision);
    }
    this.onchange();
    stale();
    return this.isSaved;
  }

  // A text that must not be empty keeps its last saved words while it is.
  #asDraft() {
    const filled = (now, before, key) => (now[key].trim() ? now[key] : before[key]);
    const findings = this.findings.map((finding) => {
      const before = this.#savedFindings.find(({ id }) => id === finding.id);
      const sent = Object.fromEntries(SENT.map((key) => [key, finding[key]]));
      return { ...sent, title: filled(finding, before, "title"), body: filled(finding, before, "body") };
    });
    return { ...this.words, summary: filled(this.words, this.stored, "summary"), findings };
  }
}
