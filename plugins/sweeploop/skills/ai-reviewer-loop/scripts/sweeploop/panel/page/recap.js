// Recap: what the panel did in a period, and which reviewers earned their tokens.

import { button, chip, count, duration, el, inline, link, section, toast, verdictChip } from "./kit.js";

const PERIODS = {
  today: ["Today", "yesterday"],
  week: ["This week", "last week"],
  "30d": ["30 days", "the 30 days before"],
};
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 }).format;

export function recap(data) {
  const tab = ([key, [name]]) =>
    el("a", { href: `#recap/${key}`, "aria-current": key === data.period && "page" }, name);
  const copy = () =>
    navigator.clipboard.writeText(data.markdown).then(
      () => toast("Copied."),
      (error) => toast(error.message, { bad: true }),
    );
  return el(
    ".stack",
    {},
    el(
      ".toolbar",
      {},
      el("nav.switch", { "aria-label": "Period" }, Object.entries(PERIODS).map(tab)),
      button("Copy as Markdown", copy),
    ),
    el(
      ".figures",
      {},
      posted(data),
      figure("Approved", data.approved),
      figure("Changes requested", data.changes_requested),
      figure("Merged", data.merged),
      figure("Median time to review", data.median_seconds === null ? "–" : duration(data.median_seconds)),
      figure("Tokens", compact(data.tokens.total), `${compact(data.tokens.cached)} cached`),
    ),
    section("Reviewers", data.reviewers, el(".card", {}, reviewers(data.reviewers))),
    section("Pull requests", data.pulls, el(".card.rows", {}, data.pulls.map(pull))),
  );
}

const figure = (name, value, note) =>
  el(".card.figure", {}, el("p.meta", {}, name), el("p", {}, el("b", {}, value), note && el("span.meta", {}, note)));

function posted({ posted, previous, period, series }) {
  const change = posted - previous,
    before = PERIODS[period][1];
  const trend = change ? `${change > 0 ? "↑" : "↓"} ${Math.abs(change)} on ${before}` : `The same as ${before}`;
  return el(
    ".card.figure.lead",
    {},
    el(
      "div",
      {},
      el("p.meta", {}, "Reviews posted"),
      el("b", {}, posted),
      el("p.meta", { title: "Counted up to the same point" }, trend),
    ),
    sparkline(series, period),
  );
}

function sparkline(series, period) {
  const layout = { today: { hour: "numeric" }, week: { weekday: "short" }, "30d": { month: "short", day: "numeric" } }[
    period
  ];
  const when = (point) => new Date(point.at).toLocaleString("en", layout),
    most = Math.max(1, ...series.map((point) => point.posted));
  const describe = (point) => `${when(point)}: ${count(point.posted, "review")}`;
  const bars = series.map((point) =>
    sized(el(point.posted ? "i.some" : "i", { title: describe(point) }), point.posted / most),
  );
  const labelled = period === "week" ? series : [series[0], series[Math.floor(series.length / 2)], series.at(-1)];
  return el(
    ".spark",
    {
      role: "img",
      "aria-label":
        series
          .filter((point) => point.posted)
          .map(describe)
          .join(", ") || "No reviews",
    },
    el(".bars", {}, bars),
    el(
      `.axis.meta.over-${period}`,
      {},
      labelled.map((point) => el("span", {}, when(point))),
    ),
  );
}

function sized(node, share) {
  node.style.setProperty("--share", share);
  return node;
}

function reviewers(rows) {
  const most = Math.max(1, ...rows.flatMap((row) => [row.drafted, row.kept]));
  const meter = (row) =>
    el(
      ".meter",
      {},
      ["drafted", "kept", "alone"].map((key) => sized(el(`i.${key}`), row[key] / most)),
    );
  const key = (name, label) => el("th", { scope: "col" }, el(`span.mark.${name}`, {}, label));
  return el(
    "table",
    {},
    el(
      "thead",
      {},
      el(
        "tr",
        {},
        el("th", { scope: "col" }, "Reviewer"),
        el("td.wide"),
        key("drafted", "Drafted"),
        key("kept", "Kept"),
        key("alone", "Found alone"),
      ),
    ),
    el(
      "tbody",
      {},
      rows.map((row) =>
        el(
          "tr",
          {},
          el("th", { scope: "row" }, row.name),
          el("td.wide", {}, meter(row)),
          [row.drafted, row.kept, row.alone].map((n) => el("td", {}, n)),
        ),
      ),
    ),
  );
}

function pull(item) {
  const verdicts = item.verdicts.map((verdict, i) => [i > 0 && el("span.meta", {}, "→"), verdictChip(verdict, "done")]);
  return el(
    "div",
    {},
    el(
      ".heading",
      {},
      el(
        ".grow",
        {},
        el("h3", {}, link(item.url, item.title)),
        el("p.meta", {}, [item.pr, item.author].filter(Boolean).join(" · ")),
      ),
      el(
        ".chips",
        {},
        verdicts,
        item.state === "merged" && chip("Merged", "indigo"),
        item.state === "closed" && chip("Closed"),
      ),
    ),
    el("p", {}, inline(item.summary)),
  );
}
