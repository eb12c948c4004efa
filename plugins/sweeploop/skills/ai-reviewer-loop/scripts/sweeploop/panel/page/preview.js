// The review that is about to be posted: what the user sees here, edits included, is what GitHub gets.

import { Draft, unsavedDraft } from "./draft.js";
import { choice, finding, summary } from "./fields.js";
import {
  VERDICTS,
  ask,
  button,
  count,
  el,
  failed,
  inline,
  link,
  notice,
  short,
  stale,
  toast,
  troubleNotice,
} from "./kit.js";

const dialog = document.getElementById("preview");
let shown = null;

dialog.onclose = async () => {
  const { draft } = shown;
  if (await draft.save()) return;
  if (draft.failure) toast(`Your last edit is not saved. ${draft.failure.message}`, { bad: true });
};

export async function openPreview(pr) {
  const draft = unsavedDraft(pr) ?? (await load(pr));
  if (!draft) return dialog.close();
  shown = new Preview(draft);
  if (!dialog.open) dialog.showModal();
  draft.save();
}

async function load(pr) {
  const review = await ask(`preview?${new URLSearchParams({ pr })}`);
  if (failed(review)) return toast(review.message, { bad: true });
  return new Draft(review);
}

// Told of each status, and of when it was asked for: one from before our own last save says nothing.
export function follow(status, asked) {
  if (!dialog.open) return;
  const { draft, openedAt } = shown;
  const items = [status.needs_you, status.ready, status.running, status.queue, status.recent].flat();
  if (asked > Math.max(openedAt, draft.savedAt)) shown.follow(items.find(({ pr }) => pr === draft.stored.pr));
}

const fold = (title, ...children) => el("details.fold", {}, el("summary", {}, title), el(".prose", {}, children));

// What has happened to the round since `review` was loaded, if that makes the review unfit to post.
function news(review, item, isSaved) {
  const head = item?.pushed ?? item?.head;
  if (item?.state === "posted") return "This review has been posted.";
  if (!item || ["dismissed", "cancelled"].includes(item.state)) return "This round has ended, and nothing was posted.";
  if (head === review.head) return isSaved && item.revision !== review.revision && "The review has changed.";
  const pushed = `The author pushed ${short(head)}`;
  const kept = review.original ? " Your edits are carried over." : "";
  if (!item.verdict) return `${pushed}, so the round restarted.${kept}`;
  if (!item.pushed) return `${pushed}, and the review of that is ready.${kept}`;
  return `${pushed} after this review was written.`;
}

class Preview {
  openedAt = performance.now();
  news = null;
  refusal = null; // of the last post from here
  inFlight = false;

  constructor(draft) {
    const review = draft.stored;
    const verdicts = Object.fromEntries(Object.entries(VERDICTS).map(([value, { act }]) => [value, act]));
    this.draft = draft;
    this.cards = draft.findings.map((item) => finding(draft, item));
    this.body = el("pre.body");
    this.notices = el(".notices", { role: "alert" });
    this.state = el("p.meta.grow", { role: "status" });
    this.postButton = button("Post review", () => this.post(), "primary", "Posting…");
    const controls = el(".actions", {}, choice(draft, draft.words, "verdict", "Verdict", verdicts), this.postButton);
    dialog.replaceChildren(
      this.heading(review),
      this.content(review),
      el("footer", {}, this.notices, el(".footing", {}, this.state, controls)),
    );
    draft.onchange = () => {
      this.refusal = null;
      this.update();
    };
    this.update();
  }

  heading({ url, title, pr, round, head }) {
    const facts = el("p.meta", {}, `${pr} · round ${round} · `, el("span.commit", {}, short(head)));
    const close = button("Close", () => dialog.close(), "quiet");
    return el(".heading", {}, el(".grow", {}, el("h3", { id: "preview-title" }, link(url, title)), facts), close);
  }

  content({ dropped }) {
    const reasons = dropped.map(({ title, reason }) => el("p", {}, el("strong", {}, inline(title), ". "), inline(reason)));
    return el(
      ".scroll",
      { tabindex: -1, autofocus: true },
      summary(this.draft),
      this.cards.length > 0 && el("p.meta", {}, "Untick a finding to leave it out."),
      this.cards.map(({ node }) => node),
      dropped.length > 0 && fold(`${count(dropped.length, "finding")} dropped by the checker`, reasons),
      fold("The review’s body, as GitHub gets it", this.body),
    );
  }

  follow(item) {
    this.news = news(this.draft.stored, item, this.draft.isSaved);
    this.inFlight = Boolean(item?.in_flight);
    this.trouble = item?.trouble?.post_failed && item.trouble;
    this.update();
  }

  update() {
    const { draft } = this;
    const notices = this.currentNotices();
    const textOf = (nodes) => [...nodes].map((node) => node.textContent).join();
    if (textOf(notices) !== textOf(this.notices.children)) this.notices.replaceChildren(...notices);
    if (this.body.textContent !== draft.stored.body) this.body.textContent = draft.stored.body;
    this.cards.forEach(({ update }) => update());
    this.state.textContent = this.describeState();
    this.postButton.disabled = Boolean(this.news) || this.inFlight || draft.hasBlank;
  }

  currentNotices() {
    const { draft } = this;
    const refresh = button("Refresh", () => {
      draft.abandon();
      return openPreview(draft.stored.pr);
    });
    if (draft.failure) {
      const outdated = "reason" in draft.failure;
      const retry = button("Try again", () => draft.save());
      return [notice("red", `Your last edit is not saved. ${draft.failure.message}`, "", outdated ? refresh : retry)];
    }
    if (this.news) return [notice("blue", this.news, "", refresh)];
    if (draft.hasBlank) return [notice("amber", "The summary, and each finding’s title and comment, need some words.")];
    const troubles = [this.refusal ?? this.trouble, ...draft.stored.warnings].filter(Boolean);
    const distinct = new Map(troubles.map((trouble) => [trouble.code, trouble]));
    return [...distinct.values()].map(troubleNotice);
  }

  describeState() {
    const { isSaved, failure, stored } = this.draft;
    if (this.inFlight) return "It is being posted…";
    if (failure || this.news) return "";
    if (!isSaved) return "Saving…";
    if (stored.waits_for === "edited") return "Saved. It now waits for you to post it.";
    if (stored.waits_for !== "ask") return "It posts automatically. Editing holds the post.";
    return stored.original ? "Your edits are saved." : "";
  }

  async post() {
    const { draft } = this;
    if (!(await draft.save())) return;
    const content = dialog.querySelector(".scroll");
    content.inert = true;
    const result = await ask("post", { pr: draft.stored.pr, revision: draft.stored.revision });
    content.inert = false;
    stale();
    if (!failed(result)) {
      toast(result.message);
      return shown === this && dialog.close();
    }
    const code = result.reason ?? result.error?.code;
    this.refusal = { code, message: result.message, fix: result.error?.fix ?? result.fix, post_failed: !result.reason };
    this.update();
  }
}
