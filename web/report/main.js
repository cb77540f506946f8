// Shows the page that the address names, so that links, bookmarks and Back all work.

import { show } from "../dom.js";
import { run } from "./data.js";
import { classPage, runPage } from "./pages.js";

function showPage() {
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  const [first, number, ...rest] = location.hash.slice(1).split("/");
  const subject = first === "class" ? run.classes[Number(number)] : undefined;
  show(main, subject ? classPage(Number(number), rest) : runPage(first));
  document.title = `${subject?.name ?? run.title} · testsmith`;
  const chosen = main.querySelector(".chosen");
  if (chosen) chosen.scrollIntoView({ block: "center" });
  else scrollTo(0, 0);
}

addEventListener("hashchange", showPage);
showPage();
