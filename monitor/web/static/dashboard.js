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
  if (target.matches("[data-submit-on-choice] :is(select, [type=checkbox])")) target.form.requestSubmit();
});

document.querySelector("#address")?.addEventListener("focus", ({ target }) => target.select());
document.querySelector(".top [aria-current]")?.scrollIntoView({ inline: "center", block: "nearest" });

const live = document.querySelector("[data-refresh-seconds]");
if (live) {
  const refresh = async () => {
    if (document.hidden) return;
    const response = await fetch(location.href).catch(() => null);
    // Faded figures are old ones: the monitor is not answering.
    live.classList.toggle("stale", !response?.ok);
    if (!response?.ok) return;
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    live.replaceChildren(...fresh.querySelector("main").childNodes);
  };
  setInterval(refresh, live.dataset.refreshSeconds * 1000);
  document.addEventListener("visibilitychange", refresh);
}
