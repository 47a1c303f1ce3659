// Shows the view that the address names, and any error that nothing else handled.

import { corpusView, homeView } from "./corpora.js";
import { h, note, show } from "./dom.js";
import { sessionView } from "./session.js";

const alert = document.getElementById("alert");
let leaving = new AbortController();

async function route() {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const [, kind, id, tab] = location.hash.split("/").map(decodeURIComponent);
  const view = document.getElementById("view");
  const trail = (...parts) => show(document.getElementById("trail"), parts);
  const slow = setTimeout(() => signal.aborted || show(view, note("Loading…")), 200);
  const focusedTab = document.activeElement.closest(".tabs");
  show(alert);
  const content = await ({ corpus: corpusView, session: sessionView }[kind] ?? homeView)({ id, tab, signal, trail }).catch((error) =>
    h("div.narrow.card.stack", {}, h("h1", {}, "This cannot be shown"), note(error.message),
      h("div.row", {}, h("button", { onclick: route }, "Try again"), h("a", { href: "#/" }, "All corpora"))));
  clearTimeout(slow);
  if (signal.aborted) return;
  show(view, content);
  if (focusedTab) view.querySelector("[aria-current]")?.focus();
}

addEventListener("unhandledrejection", ({ reason }) =>
  show(alert, h("span", {}, reason.message), h("button.small", { onclick: () => show(alert) }, "Dismiss")));
addEventListener("hashchange", route);
route();
