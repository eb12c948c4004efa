// The review that is about to be posted. The user may leave findings out, and choose the verdict.

import {
  TONES,
  VERDICTS,
  act,
  api,
  button,
  chip,
  count,
  el,
  failed,
  inline,
  link,
  prose,
  toast,
  unanswered,
} from "./kit.js";

const dialog = document.getElementById("preview");
const PLACEMENTS = { body: "outside the diff, so it goes in the body", thread: "still open from an earlier round" };

export async function openPreview(pr) {
  const review = await api(`preview?${new URLSearchParams({ pr })}`).catch(unanswered);
  if (failed(review)) return toast(review.message, true);
  const refusal = el("p.notice", { role: "alert", hidden: !review.warnings.length }, review.warnings[0]?.message);
  const options = Object.entries(VERDICTS).map(([value, { act }]) =>
    el("option", { value, selected: value === review.verdict }, act),
  );
  const verdict = el("select", { "aria-label": "Verdict" }, options);

  async function post() {
    const drop = [...dialog.querySelectorAll("input:not(:checked)")].map((box) => box.value);
    const result = await act("post", { pr, revision: review.revision, verdict: verdict.value, drop });
    refusal.textContent = result.message;
    refusal.hidden = !failed(result);
    if (!failed(result)) dialog.close();
  }

  dialog.replaceChildren(
    el(
      ".heading",
      {},
      el(
        ".grow",
        {},
        el("h3", { id: "preview-title" }, link(review.url, review.title)),
        el("p.meta", {}, `${pr} · round ${review.round} · ${review.head.slice(0, 7)}`),
      ),
      button("Close", () => dialog.close(), "quiet"),
    ),
    el(
      ".scroll",
      { tabindex: -1, autofocus: true },
      prose(review.summary),
      review.merge_risk &&
        el(
          "p.risk",
          {},
          el("strong", {}, `Merge risk: ${review.merge_risk.level}. `),
          inline(review.merge_risk.reason),
        ),
      review.findings.length > 0 && el("p.meta", {}, "Untick a finding to leave it out."),
      review.findings.map(finding),
      review.dropped.length > 0 &&
        fold(
          `${count(review.dropped.length, "finding")} dropped by the checker`,
          review.dropped.map(({ title, reason }) => el("p", {}, el("strong", {}, inline(title), ". "), inline(reason))),
        ),
      fold("The review’s body, as Markdown", el("pre", {}, review.body)),
    ),
    el("footer", {}, refusal, el(".actions", {}, verdict, button("Post review", post, "primary"))),
  );
  dialog.showModal();
}

const fold = (title, ...children) => el("details.fold", {}, el("summary", {}, title), el(".prose", {}, children));

function finding(item) {
  const first = item.start_line ?? item.line,
    lines = [item.start_line, item.line].filter(Boolean).join("–");
  const notes = [item.found_by.length > 0 && `found by ${item.found_by.join(", ")}`, PLACEMENTS[item.placement]];
  const row = (kind, number, text) => el(`span.${kind}`, {}, el("i", {}, number), text);
  const excerpt = (item.excerpt ?? []).map(([n, text]) =>
    row(n >= first && n <= item.line ? "flagged" : "around", n, text),
  );
  const proposed = (item.suggestion?.replace(/\n$/, "").split("\n") ?? []).map((text) => row("proposed", "+", text));
  const flagged = excerpt.findLastIndex((node) => node.className === "flagged");
  excerpt.splice(flagged + 1, 0, ...proposed);
  return el(
    "article.finding",
    {},
    el(
      "label",
      {},
      el("input", { type: "checkbox", checked: true, value: item.id }),
      el("strong.grow", {}, inline(item.title)),
      chip(item.severity, TONES[item.severity]),
    ),
    el("p.meta", {}, [lines ? `${item.path}:${lines}` : item.path, ...notes].filter(Boolean).join(" · ")),
    excerpt.length > 0 && el("pre.excerpt", {}, excerpt),
    prose(item.body),
    item.evidence && prose(`Evidence: ${item.evidence}`),
  );
}
