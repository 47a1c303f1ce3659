// How far a session has come: figures, a map, a chart, the audit, and a table's results as SQL.

import { count, facts, h, note, percent, show, svg } from "./dom.js";

export const ADVICE = {
  ADVICE_NOTHING_FOUND: "Go on: nothing has been found yet.",
  ADVICE_STILL_CHANGING: "Go on: more answers should still help.",
  ADVICE_MUCH_UNEXPLORED: "The results have settled, but much is unexplored.",
  ADVICE_STOP: "You can stop: more answers are unlikely to change much.",
};
// In the order in which they are drawn.
const GROUNDS = { GROUND_PRUNED: "Pruned", GROUND_COVERED: "Covered", GROUND_UNEXPLORED: "Unexplored", GROUND_RELEVANT: "Relevant" };

function map(points) {
  const radius = points.length < 600 ? 3 : 2;
  const dot = ({ x, y, ground }) => svg("circle", { cx: 8 + 384 * x, cy: 8 + 284 * y, r: radius * (ground === "GROUND_RELEVANT" ? 1.5 : 1), class: ground });
  const present = Object.keys(GROUNDS).filter((ground) => points.some((point) => point.ground === ground));
  return [
    svg("svg", { viewBox: "0 0 400 300", role: "img", "aria-label": "Map of the corpus" }, present.map((ground) => points.filter((point) => point.ground === ground).map(dot))),
    h("div.row", {}, present.toReversed().map((ground) => h("small", {}, h(`span.${ground}`, {}, "● "), GROUNDS[ground]))),
  ];
}

function chart(history) {
  const points = [{ answers: 0, results: 0 }, ...history];
  const [answers, results] = ["answers", "results"].map((name) => Math.max(1, ...points.map((point) => Number(point[name]))));
  const line = points.map((point) => `${56 + (330 * point.answers) / answers},${270 - (255 * point.results) / results}`).join(" ");
  const label = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, text);
  return svg("svg", { viewBox: "0 0 400 300", role: "img", "aria-label": "Results against answers" },
    svg("path", { d: "M56 15V270H386", fill: "none", class: "axis" }), svg("polyline", { points: line, class: "curve" }),
    label(50, 20, "end", results.toLocaleString("en")), label(50, 274, "end", "0"), label(386, 290, "end", count(answers, "answer")));
}

async function audit(context) {
  const latest = await context.call("GetAudit").then((response) => response.audit, (error) => {
    if (error.status !== "FAILED_PRECONDITION") throw error;
  });
  const questions = `#/session/${context.session.sessionId}/question`;
  const start = h("button", { onclick: () => context.call("StartAudit").then(() => (location.hash = questions)) }, latest ? "Audit again" : "Start an audit");
  const range = ({ low, high }) => (low === high ? percent(low) : `${Math.floor(100 * low)}% to ${Math.ceil(100 * high)}%`);
  if (!latest) return [note("Up to 60 random questions measure how good the results are."), h("div", {}, start)];
  if (latest.answered < latest.questions) return note(`${latest.answered} of ${latest.questions} answered. `, h("a", { href: questions }, "Go on with the audit"));
  return [
    facts([["Of the results, relevant", range(latest.precision)], ["Of all that is relevant, found", range(latest.recall)]], "dl.figures"),
    note(`For the ${count(latest.results, "result")} when the audit began, at 95% confidence. The second range leans on the model, and is no guarantee.`),
    h("div", {}, start),
  ];
}

async function sql(context) {
  const { whereClause, agreement } = await context.call("DescribeResults");
  return [h("code", {}, `WHERE ${whereClause}`), note(`It agrees with the results to ${percent(agreement)}.`)];
}

export async function progressTab(context) {
  const element = h("div.stack");
  const card = (title, content) => h("div.card.stack", {}, h("h2", {}, title), content);
  async function refresh() {
    const isTable = context.corpus.kind === "CORPUS_KIND_TABLE";
    const [progress, { points }, audited, query] = await Promise.all([context.call("GetProgress"), context.call("GetMap"), audit(context), isTable && sql(context)]);
    const figures = [["Yes / no", `${progress.relevant} / ${progress.irrelevant}`], ["Results changed lately", percent(progress.change)], ["Unexplored", percent(progress.unexplored)]];
    if (progress.stoppingPValue !== undefined) figures.push(["Stopping test (stop under 0.05)", progress.stoppingPValue.toFixed(2)]);
    show(element, h("div.card", {}, facts(figures, "dl.figures")), query && card("The results as SQL", query), card("Have I found everything?", audited),
      h("div.pair", {}, card("Map of the corpus", map(points)), card("Results over time", chart(progress.history))));
  }
  await refresh();
  context.onChange(refresh);
  return element;
}
