// Bags as contact sheets.

import { count, h, note, oneAtATime, show } from "./dom.js";
import { list, small } from "./items.js";

export async function bagsTab(context) {
  const sheets = h("div.stack");
  const change = oneAtATime(async (method, request, bagId) => {
    await context.call(method, request);
    await refresh();
    sheets.querySelector(`[data-bag="${bagId}"] button, [data-bag="${bagId}.1"] button`)?.focus();
    context.changed("bags");
  });
  function sheet({ bagId, size, pruned, examples }) {
    const action = (text, method, request) => h("button.small", { "aria-label": `${text} bag ${bagId}`, onclick: () => change(method, request, bagId) }, text);
    return h(`div.card.stack${pruned ? ".pruned" : ""}`, { "data-bag": bagId },
      h("div.row", {}, h("h2.grow", {}, `Bag ${bagId} `, h("small", {}, count(size, "item"), pruned && ", pruned")),
        pruned ? action("Restore", "RestoreBags", { bagIds: [bagId] }) : action("Prune", "PruneBags", { bagIds: [bagId] }),
        Number(size) > 1 && action("Split", "SplitBag", { bagId })),
      list(context, examples.map((item) => h("li", {}, small(context, item))), ".sheet"));
  }
  const refresh = async () => show(sheets, (await context.call("ListBags")).bags.map(sheet));
  await refresh();
  return [note("Prune the bags that are clearly not what you want. If your answers later point into one, you are asked about it again."), sheets];
}
