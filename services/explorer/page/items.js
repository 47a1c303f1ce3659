// Shows an item as what it is: a picture, a text, a node or a row.

import { corpora } from "./api.js";
import { facts, h } from "./dom.js";

const KEPT_THUMBNAILS = 600;
const BRIEF = 160;
const thumbnails = new Map();

export const isImages = (corpus) => corpus.kind === "CORPUS_KIND_IMAGES";

export function thumbnail({ corpusId }, { itemId }) {
  const key = `${corpusId}/${itemId}`;
  if (!thumbnails.has(key)) {
    const url = corpora("GetThumbnail", { corpusId, itemId }).then(({ jpeg }) => `data:image/jpeg;base64,${jpeg}`);
    // The picture's name stands in for it, and it is fetched again next time.
    thumbnails.set(key, url.catch(() => void thumbnails.delete(key)));
    if (thumbnails.size > KEPT_THUMBNAILS) thumbnails.delete(thumbnails.keys().next().value);
  }
  return thumbnails.get(key);
}

function picture(corpus, item) {
  const image = h("img", { alt: item.itemId, title: item.itemId });
  thumbnail(corpus, item).then((url) => url && image.setAttribute("src", url));
  return image;
}

/** An item's metadata, with the columns that the session learns from first. */
function cells({ corpus, session }, item) {
  const chosen = [...session.groups.flatMap((group) => group.columns), ...session.columns];
  const names = [...new Set([...chosen, ...corpus.columns])];
  const shown = names.filter((name) => Object.hasOwn(item.metadata, name) || chosen.includes(name));
  return shown.map((name) => [name, Object.hasOwn(item.metadata, name) ? item.metadata[name] : "–"]);
}

export function small(context, item) {
  if (isImages(context.corpus)) return h("div.item", {}, picture(context.corpus, item));
  const summary = cells(context, item).slice(0, 8).map(([name, value]) => `${name} ${value}`).join(" · ");
  return h("div.item", {}, h("p.text", { dir: "auto", title: item.itemId }, item.text || [h("b", {}, item.itemId), " ", summary]));
}

export function large(context, item) {
  const { corpus } = context;
  const text = h(item.text.length < BRIEF ? "p.text.brief" : "p.text", { dir: "auto" }, item.text || item.itemId);
  if (item.textTruncated) corpora("GetItem", { corpusId: corpus.corpusId, itemId: item.itemId }).then((whole) => text.replaceChildren(whole.item.text));
  const metadata = cells(context, item);
  const isRow = corpus.kind === "CORPUS_KIND_TABLE";
  return h("div.item", {}, isImages(corpus) ? picture(corpus, item) : !isRow && text,
    (item.text || isImages(corpus) || isRow) && h("small.name", {}, isRow && "Row ", item.itemId), metadata.length > 0 && facts(metadata));
}

/** A list of `entries`, each already a list item. */
export const list = ({ corpus }, entries, look = "") => h(`ul.items${look}${isImages(corpus) ? ".pictures" : ""}`, {}, entries);

/** An item with buttons that set its label. */
export function correctable(context, item, verdict, caption) {
  const button = (look, own, text) => {
    const onclick = async () => {
      await context.label([{ itemId: item.itemId, verdict: own }]);
      buttons.forEach((other) => other.setAttribute("aria-pressed", other === element));
      context.changed("correction");
    };
    const attributes = { "aria-pressed": String(verdict === own), "aria-label": `${text} to ${item.itemId}`, onclick };
    const element = h(`button.small.${look}`, attributes, text);
    return element;
  };
  const buttons = [button("yes", "VERDICT_RELEVANT", "Yes"), button("no", "VERDICT_IRRELEVANT", "No")];
  return h("li", {}, small(context, item), h("div.row", {}, caption && h("small", {}, caption), buttons));
}

/** Takes an image that is picked or dropped. */
export function dropZone(text, take) {
  const input = h("input", { type: "file", accept: "image/*", onchange: () => input.files[0] && take(input.files[0]) });
  const ondrop = (event) => {
    event.preventDefault();
    input.files = event.dataTransfer.files;
    input.dispatchEvent(new Event("change"));
  };
  return h("label.drop.muted", { ondrop, ondragover: (event) => event.preventDefault() }, text, input);
}
