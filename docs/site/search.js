// A result's excerpt comes from the article alone, without the menu and the folded hints.
addEventListener("DOMContentLoaded", () => {
  if (typeof Search === "undefined") return;
  Search.htmlToText = (html, anchor) => {
    const article = new DOMParser().parseFromString(html, "text/html").querySelector("article");
    article.querySelectorAll(".headerlink, details, script, style").forEach((part) => part.remove());
    return ((anchor && article.querySelector(anchor)?.closest("section")) || article).textContent;
  };
});
