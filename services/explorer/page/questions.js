// Answering: one large example at a time, or many in a grid.

import { h, keys, note, oneAtATime, show } from "./dom.js";
import { isImages, large, list, small, thumbnail } from "./items.js";

const GRID = 12;
const REASONS = {
  REASON_BOUNDARY: "Near the edge of what you want",
  REASON_DISCOVERY: "Somewhere new",
  REASON_LIKELY_MATCH: "A likely match",
  REASON_SECOND_LOOK: "A second look",
  REASON_RANDOM: "Picked at random",
  REASON_AUDIT: "Audit question",
};
const finished = () => note("There is nothing left to ask. Export the results, or restore a pruned bag.");
const button = (selector, text, key, onclick) => h(selector, { onclick, "aria-keyshortcuts": key }, text, h("kbd", { "aria-hidden": "true" }, key));

export async function questionTab(context) {
  const [reason, stage] = [h("span.reason"), h("div.stage", { tabindex: 0, role: "region", "aria-label": "The item", "aria-live": "polite" })];
  const groups = context.session.groups.map(({ name }, at) => {
    const toggle = button("button.no", `${name} is wrong`, String(at + 1), () => toggle.setAttribute("aria-pressed", toggle.ariaPressed !== "true"));
    return { name, toggle };
  });
  let example;
  async function next() {
    const wasAudit = example?.reason === "REASON_AUDIT";
    const [coming] = (await context.call("NextExamples", { author: context.author() })).examples;
    if (coming && isImages(context.corpus)) await thumbnail(context.corpus, coming.item);
    example = coming;
    if (wasAudit && example?.reason !== "REASON_AUDIT") location.hash = `#/session/${context.session.sessionId}/progress`;
    show(reason, example && REASONS[example.reason], example?.prunedBagId && ` in pruned bag ${example.prunedBagId}`);
    show(stage, example ? large(context, example.item) : finished()).scrollTop = 0;
    groups.forEach(({ toggle }) => toggle.setAttribute("aria-pressed", false));
  }
  const act = oneAtATime(async (action) => {
    await action();
    await next();
    context.changed("answer");
  });
  const answer = (verdict) => () => {
    const marked = groups.filter(({ toggle }) => toggle.ariaPressed === "true").map(({ name }) => name);
    return example && act(() => context.label([{ itemId: example.item.itemId, verdict, failedGroups: verdict === "VERDICT_SKIP" ? [] : marked }]));
  };
  const [y, n, s] = ["VERDICT_RELEVANT", "VERDICT_IRRELEVANT", "VERDICT_SKIP"].map(answer);
  const u = () => act(() => context.call("UndoLabel", { author: context.author() }));
  await next();
  keys(context.signal, { y, n, s, u, ...Object.fromEntries(groups.map(({ toggle }, at) => [at + 1, () => toggle.click()])) });
  context.onChange((cause) => cause === "correction" && act(() => {}));
  return [
    h("div.card.stack", {}, h("div.row", {}, h("h2.grow", {}, "Is this what you are looking for?"), reason), stage),
    groups.length > 0 && h("div.row", {}, groups.map(({ toggle }) => toggle), h("small", {}, "Mark what is wrong, then answer.")),
    h("div.answers", {}, button("button.yes", "Yes", "Y", y), button("button.no", "No", "N", n), button("button", "Skip", "S", s), button("button", "Undo", "U", u)),
  ];
}

export async function gridTab(context) {
  const sheet = h("div");
  let tiles = [];
  async function next() {
    const { examples } = await context.call("NextExamples", { count: GRID, author: context.author() });
    tiles = examples.map(({ item }) => {
      const tile = h("button.tile", { "aria-pressed": "false", onclick: () => tile.setAttribute("aria-pressed", tile.ariaPressed !== "true") }, small(context, item));
      return { itemId: item.itemId, tile };
    });
    show(sheet, tiles.length ? list(context, tiles.map(({ tile }) => h("li", {}, tile)), ".tiles") : finished());
  }
  const submit = oneAtATime(async () => {
    if (tiles.length === 0) return;
    await context.label(tiles.map(({ itemId, tile }) => ({ itemId, verdict: tile.ariaPressed === "true" ? "VERDICT_RELEVANT" : "VERDICT_IRRELEVANT" })));
    await next();
    context.changed("answer");
  });
  await next();
  keys(context.signal, { d: submit });
  return [h("div.row", {}, h("h2.grow", {}, "Pick every one that you want. The rest count as no."), button("button.primary", "Done", "D", submit)), sheet];
}
