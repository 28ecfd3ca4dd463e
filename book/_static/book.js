"use strict";

// A cited section that has moved to another page leaves its anchor on a link to that page.
function forwardOldAnchor() {
  const id = decodeURIComponent(location.hash.slice(1));
  const link = document.getElementById(id)?.closest("a.vrm-forward");
  if (link) location.replace(link.pathname + location.search + location.hash);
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
addEventListener("DOMContentLoaded", () => {
  forwardOldAnchor();
  labelStackedCells();
  if (typeof Search !== "undefined") Search.makeSearchSummary = searchSnippet;
});
addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  cueScrolling();
  // Typesetting has moved everything since the browser jumped to the anchor.
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") {
    document.querySelector(":target")?.scrollIntoView({ behavior: "instant" });
  }
  document.documentElement.dataset.settled = "";
});
