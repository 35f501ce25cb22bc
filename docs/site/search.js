// A result's excerpt comes from the article alone, without the menu, the folded hints and raw TeX.
addEventListener("DOMContentLoaded", () => {
  if (typeof Search === "undefined") return;
  Search.htmlToText = (html, anchor) => {
    const article = new DOMParser().parseFromString(html, "text/html").querySelector("article");
    const unwanted = '.headerlink, details, script, style, .math, p:has(> a[href*="mybinder.org"])';
    article.querySelectorAll(unwanted).forEach((part) => part.remove());
    return ((anchor && article.querySelector(anchor)?.closest("section")) || article).textContent;
  };
});
