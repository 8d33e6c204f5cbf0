// Conveniences only: every page works without this script.
"use strict";

// Keys are known by their place, so they work on an Arabic keyboard too.
let answered = false;
addEventListener("pageshow", () => (answered = false));
addEventListener("keydown", (event) => {
  if (answered || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const code = event.code.replace("Numpad", "Digit");
  const target = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === code);
  if (!target) return;
  // A second key before the next headline loads would relabel this one.
  answered = true;
  target.click();
});

// The second click of a double click may land on the next page, which nobody has read yet.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("[method=post] button")) event.preventDefault();
});

addEventListener("change", ({ target }) => {
  const chosen = target.matches("select, [type=checkbox], [type=radio]");
  if (!chosen || !target.form?.matches("[data-submit-on-choice]")) return;
  // A choice made far below its form returns to the card that it was made in.
  const card = target.closest("section[id]");
  if (card) target.form.action = `${location.pathname}#${card.id}`;
  target.form.requestSubmit();
});

// A range keeps whatever has been typed into the form but not yet sent.
document.querySelector("#presets")?.addEventListener("click", ({ target }) => {
  if (!target.href) return;
  const range = new URLSearchParams(target.search);
  const chosen = new URLSearchParams(new FormData(document.querySelector("form.filters")));
  for (const name of ["from", "to"]) chosen.set(name, range.get(name));
  target.search = chosen;
});

// A finger cannot hover, so a tap on a chart shows the figure, with a link to its headlines.
let touching = false;
addEventListener("pointerdown", ({ pointerType }) => (touching = pointerType === "touch"));
addEventListener("keydown", () => (touching = false));
addEventListener("click", (event) => {
  const part = event.target.closest(":is(.charts-css, .line, .track) [title]");
  if (!touching || !part?.title) return;
  event.preventDefault();
  document.querySelector(".readout")?.remove();
  document.querySelector(".touched")?.classList.remove("touched");
  part.classList.add("touched");
  const readout = Object.assign(document.createElement("p"), { className: "readout", role: "status" });
  readout.append(part.title);
  const href = part.href ?? part.querySelector("a")?.href;
  const textContent = document.querySelector("main").dataset.behind;
  if (href) readout.append(Object.assign(document.createElement("a"), { href, textContent }));
  (part.closest(".chart, .spread") ?? part.closest("table")).after(readout);
  readout.scrollIntoView({ block: "nearest" });
});

document.querySelector("#address")?.addEventListener("focus", ({ target }) => target.select());
document.querySelector(".top [aria-current]")?.scrollIntoView({ inline: "center", block: "nearest" });

const live = document.querySelector("[data-refresh-seconds]");
if (live) {
  const refresh = async () => {
    if (document.hidden) return;
    const response = await fetch(location.href).catch(() => null);
    document.querySelector("#unreachable").hidden = Boolean(response?.ok);
    if (!response?.ok) return;
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    document.querySelector("#unreachable").replaceWith(fresh.querySelector("#unreachable"));
    live.replaceChildren(...fresh.querySelector("main").childNodes);
  };
  setInterval(refresh, live.dataset.refreshSeconds * 1000);
  document.addEventListener("visibilitychange", refresh);
}

// A browser may keep a page in memory for the Back button, although its reader has signed out since.
addEventListener("pageshow", (event) => {
  if (event.persisted && document.querySelector("form[action$='/sign-out']")) location.reload();
});
