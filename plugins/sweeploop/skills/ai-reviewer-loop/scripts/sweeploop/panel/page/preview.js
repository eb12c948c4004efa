// The review that is about to be posted: what the user sees here, edits included, is what GitHub gets.

import { Draft, unsavedDraft } from "./draft.js";
import { choice, finding, summary } from "./fields.js";
import {
  BARS_A_POST,
  VERDICTS,
  act,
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
  stale();
  if (await draft.save()) return;
  if (draft.failure) toast(`Your last edit is not saved. ${draft.failure.message}`, { bad: true });
};

export async function openPreview(pr) {
  const draft = unsavedDraft(pr) ?? (await load(pr));
  if (draft) show(draft, []);
}

// The old draft is given up only for a new one, beside which its unsaved words are shown.
async function reload(old) {
  const draft = await load(old.stored.pr);
  if (draft) show(draft, old.abandon());
  else dialog.close();
}

function show(draft, unsaved) {
  shown = new Preview(draft, unsaved);
  if (!dialog.open) dialog.showModal();
  dialog.querySelector(".scroll").focus();
  draft.save();
  stale();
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
  const kept = review.original ? " Your edits are carried over, except for the verdict." : "";
  if (!item.verdict) return `${pushed}, so the round restarted.${kept}`;
  if (!item.pushed) return `${pushed}, and the review of that is ready.${kept}`;
  return `${pushed} after this review was written.`;
}

function unsavedWords(texts) {
  const quoted = texts.map((text) => el("pre", {}, text));
  const warning = notice("amber", "These words of yours were not saved. Copy what you still want.");
  return texts.length > 0 && el(".prose", {}, warning, quoted);
}

class Preview {
  openedAt = performance.now();
  news = null;
  hasNewerReview = false;
  trouble = null; // a failed post, from anywhere
  refusal = null; // of the last post from here
  inFlight = false; // as the server says
  isPosting = false; // from here

  constructor(draft, unsaved) {
    const review = draft.stored;
    const verdicts = Object.fromEntries(Object.entries(VERDICTS).map(([value, { act }]) => [value, act]));
    this.draft = draft;
    this.cards = draft.findings.map((item) => finding(draft, item));
    this.body = el("pre.body");
    this.notices = el(".notices", { role: "alert" });
    this.state = el("p.meta.grow", { role: "status" });
    this.postButton = button("Post review", () => this.post(), "primary", "Posting…");
    this.verdict = choice(draft, draft.words, "verdict", "Verdict", verdicts);
    this.scroll = this.content(review, unsaved);
    const controls = el(".actions", {}, this.verdict, this.postButton);
    dialog.replaceChildren(
      this.heading(review),
      this.scroll,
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

  content({ dropped }, unsaved) {
    const reasons = dropped.map(({ title, reason }) => el("p", {}, el("strong", {}, inline(title), ". "), inline(reason)));
    return el(
      ".scroll",
      { tabindex: -1 },
      unsavedWords(unsaved),
      summary(this.draft),
      this.cards.length > 0 && el("p.meta", {}, "Untick a finding to leave it out."),
      this.cards.map(({ node }) => node),
      dropped.length > 0 && fold(`${count(dropped.length, "finding")} dropped by the checker`, reasons),
      fold("The review’s body, as GitHub gets it", this.body),
    );
  }

  follow(item) {
    this.news = news(this.draft.stored, item, this.draft.isSaved);
    this.hasNewerReview = Boolean(item?.verdict) && item.revision !== this.draft.stored.revision;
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
    const isSending = this.isPosting || this.inFlight;
    const isBarred = this.troubles().some(({ code }) => BARS_A_POST.includes(code));
    const isSendingElsewhere = this.inFlight && !this.isPosting;
    this.scroll.inert = this.verdict.disabled = isSending;
    this.postButton.disabled = Boolean(this.news) || isSendingElsewhere || isBarred || draft.hasBlank;
  }

  troubles() {
    const troubles = [this.refusal ?? this.trouble, ...this.draft.stored.warnings].filter(Boolean);
    return [...new Map(troubles.map((trouble) => [trouble.code, trouble])).values()];
  }

  currentNotices() {
    const { draft } = this;
    const refresh = button("Refresh", () => reload(draft));
    const restart = button("Review the new commits", () => this.restart());
    if (draft.failure) {
      const outdated = "reason" in draft.failure;
      const retry = button("Try again", () => draft.save());
      return [notice("red", `Your last edit is not saved. ${draft.failure.message}`, "", outdated ? refresh : retry)];
    }
    if (this.news) return [notice("blue", this.news, "", this.hasNewerReview && refresh)];
    if (draft.hasBlank) return [notice("amber", "The summary, and each finding’s title and comment, need some words.")];
    return this.troubles().map((trouble) => troubleNotice(trouble, trouble.code === "head_moved" && restart));
  }

  async restart() {
    const { draft } = this;
    if (!(await draft.save())) return;
    dialog.close();
    await act("pickup", { pr: draft.stored.pr, revision: draft.stored.revision });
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
    this.isPosting = true;
    this.update();
    const result = await ask("post", { pr: draft.stored.pr, revision: draft.stored.revision });
    this.isPosting = false;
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
