"use strict";

// A cited section that has moved to another page leaves its anchor on a link to that page.
function forwardOldAnchor() {
  const id = decodeURIComponent(location.hash.slice(1));
  const link = document.getElementById(id)?.closest("a.vrm-forward");
  if (link) location.replace(link.pathname + location.search + location.hash);
}

// A link to a drop-down opens it.
function openTarget() {
  document.querySelector(".dropdown.toggle-hidden:target .toggle-button")?.click();
}

// Phones draw no scroll bar, so a table or equation that is cut off must say so.
function cueScrolling() {
  const boxes = document.querySelectorAll(
    "article :is(.pst-scrollable-table-container, div.math > mjx-container, .highlight > pre)",
  );
  const mark = (box) => {
    const hidden = box.scrollWidth - box.clientWidth;
    box.classList.toggle("vrm-more", hidden - box.scrollLeft > 2);
    if (box.tagName === "PRE") return;
    (box.closest("div.math") ?? box).previousElementSibling.hidden = hidden <= 2;
    if (hidden > 2) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
  };
  const resizing = new ResizeObserver((entries) =>
    requestAnimationFrame(() => entries.forEach((entry) => mark(entry.target))),
  );
  for (const box of boxes) {
    if (box.tagName !== "PRE") {
      const cue = Object.assign(document.createElement("div"), { className: "vrm-scroll-cue" });
      cue.setAttribute("aria-hidden", "true");
      cue.hidden = true;
      (box.closest("div.math") ?? box).before(cue);
    }
    box.addEventListener("scroll", () => mark(box), { passive: true });
    resizing.observe(box);
  }
  boxes.forEach(mark);
}

// A scorecard's rows are stacked on a phone, where each cell needs its column's name.
function labelStackedCells() {
  for (const table of document.querySelectorAll("table[id*='scorecard']")) {
    const names = [...table.tHead.rows[0].cells].map((cell) => cell.textContent.trim());
    for (const cell of table.querySelectorAll("td")) {
      if (cell.textContent.trim()) cell.dataset.column = names[cell.cellIndex];
    }
  }
}

// A phone shrinks a figure's text to half its size. Enlarged, the figure scrolls in its place, so
// that its caption and slider stay at hand.
function makeFiguresEnlargeable() {
  for (const figure of document.querySelectorAll("article :is(figure, .cell_output):has(img)")) {
    const images = figure.querySelectorAll("img");
    const box = Object.assign(document.createElement("div"), { className: "vrm-zoom", tabIndex: 0 });
    box.setAttribute("role", "button");
    box.setAttribute("aria-pressed", "false");
    box.title = "Enlarge or shrink the figure";
    images[0].before(box);
    box.append(...images);
    const toggle = (x) => {
      const share = (x + box.scrollLeft) / box.scrollWidth;
      box.setAttribute("aria-pressed", box.getAttribute("aria-pressed") === "false");
      box.scrollLeft = share * box.scrollWidth - x;
    };
    box.addEventListener("click", (event) => toggle(event.clientX - box.getBoundingClientRect().x));
    box.addEventListener("keydown", (event) => {
      const closes = event.key === "Escape" && box.getAttribute("aria-pressed") === "true";
      if (!closes && event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      toggle(0);
    });
  }
}

function linkShownFrame({ target }) {
  const link = target.closest("figure:has(.vrm-slider)")?.querySelector("a.vrm-svg");
  if (link) link.href = link.href.replace(/(\.\d+)?\.svg$/, `.${target.value}.svg`);
}

// Printed sentences wrap on a phone. Printed columns, known by their padding, must scroll instead.
function wrapPrintedSentences() {
  for (const output of document.querySelectorAll(".cell_output pre")) {
    const lines = output.textContent.split(/^/m).map((line) => {
      if (/\S {2}/.test(line) || !/[a-z] [a-z]+ [a-z]/.test(line)) return line;
      return Object.assign(document.createElement("span"), { className: "vrm-wrap", textContent: line });
    });
    output.replaceChildren(...lines);
  }
}

// Sphinx quotes the first match anywhere on a page, which is often in its menus or buttons.
function searchSnippet(html, keywords, anchor) {
  const article = new DOMParser().parseFromString(html, "text/html").querySelector("article");
  const scope = (anchor && article.querySelector(`[id="${anchor.slice(1)}"]`)) || article;
  const passages = [...scope.querySelectorAll("p:not(.admonition-title, .rubric, th p)")];
  const score = (passage) => {
    const text = passage.textContent.toLowerCase();
    const hits = [...keywords].filter((word) => text.includes(word.toLowerCase())).length;
    return 2 * hits + (text.length > 60);
  };
  const snippet = Object.assign(document.createElement("p"), { className: "context" });
  if (!passages.length) return snippet;
  const best = passages.reduce((first, next) => (score(next) > score(first) ? next : first));
  best.querySelectorAll("a").forEach((link) => link.replaceWith(...link.childNodes));
  best.querySelectorAll("[id]").forEach((node) => node.removeAttribute("id"));
  snippet.append(...best.childNodes);
  setTimeout(() => MathJax.startup.promise.then(() => MathJax.typesetPromise([snippet])));
  return snippet;
}

addEventListener("hashchange", forwardOldAnchor);
addEventListener("hashchange", openTarget);
addEventListener("input", linkShownFrame);
addEventListener("DOMContentLoaded", () => {
  forwardOldAnchor();
  labelStackedCells();
  makeFiguresEnlargeable();
  wrapPrintedSentences();
  if (typeof Search !== "undefined") Search.makeSearchSummary = searchSnippet;
});
addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  cueScrolling();
  openTarget();
  // Typesetting has moved everything since the browser jumped to the anchor.
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") {
    document.querySelector(":target")?.scrollIntoView({ behavior: "instant" });
  }
  document.documentElement.dataset.settled = "";
});
