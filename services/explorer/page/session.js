// A session: its tabs, with the live results beside them.

import { corpora, explorer } from "./api.js";
import { bagsTab } from "./bags.js";
import { corpusLink } from "./corpora.js";
import { h } from "./dom.js";
import { historyTab, resultsPane, searchTab } from "./lists.js";
import { progressTab } from "./progress.js";
import { gridTab, questionTab } from "./questions.js";

const TABS = { question: questionTab, grid: gridTab, bags: bagsTab, search: searchTab, history: historyTab, progress: progressTab };

export async function sessionView({ id: sessionId, tab, signal, trail }) {
  const { session } = await explorer("GetSession", { sessionId });
  const { corpus } = await corpora("GetCorpus", { corpusId: session.corpusId });
  const listeners = [];
  const author = () => localStorage.getItem("author") ?? "";
  const context = {
    session, corpus, signal, author,
    call: (method, request) => explorer(method, { sessionId, ...request }),
    label: (labels) => context.call("SubmitLabels", { labels, author: author() }),
    /** `cause` is "answer" or "correction", or "bags". */
    changed: (cause) => listeners.forEach((listener) => listener(cause)),
    onChange: (listener) => listeners.push(listener),
  };
  const current = Object.hasOwn(TABS, tab) ? tab : "question";
  const link = (name) => h("a", { href: `#/session/${sessionId}/${name}`, "aria-current": name === current && "page" }, name[0].toUpperCase() + name.slice(1));
  const [content, results] = await Promise.all([TABS[current](context), resultsPane(context)]);
  const title = session.name || session.queryText;
  trail(h("a", { href: corpusLink(corpus.corpusId) }, corpus.corpusId), title && ` / ${title}`);
  return h("div.session", {}, h("section.stack", {}, h("nav.tabs", { "aria-label": "Views" }, Object.keys(TABS).map(link)), content), results);
}
