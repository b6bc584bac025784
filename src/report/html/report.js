"use strict";
// The filter, and links into closed sections. Without this script the page can still be read in full.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const plain = (path) => path.toLowerCase().replaceAll("\\", "/");
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

const filter = byId("filter");
const rule = byId("rule");
const items = all("[data-path]").map((node) => ({ node, path: plain(node.dataset.path), rules: node.dataset.rules?.split(" ") }));
const groups = all("[data-group]").map((node) => ({ node, members: all("[data-path]", node), count: node.querySelector(".count") }));
const files = all(".file");
const shown = (nodes) => nodes.filter((node) => !node.hidden);

const MAX_OPENED = 20;
let openedByFilter = [];

function openIfFew(lists) {
  openedByFilter.forEach((section) => (section.open = false));
  const few = lists.filter((list) => list.length <= MAX_OPENED).flat();
  openedByFilter = few.map((node) => node.closest("details")).filter((section) => !section.open);
  openedByFilter.forEach((section) => (section.open = true));
}

function applyFilter() {
  const words = plain(filter.value).split(/\s+/).filter(Boolean);
  for (const { node, path, rules } of items) {
    const hasRule = !rules || !rule.value || rules.includes(rule.value);
    node.hidden = !(hasRule && words.every((word) => path.includes(word)));
  }
  for (const { node, members, count } of groups) {
    const matching = shown(members).length;
    // The list of files holds the choice of rule, which has to stay in reach.
    node.hidden = matching === 0 && !node.contains(rule);
    if (count) count.textContent = matching === members.length ? matching : `${matching} of ${members.length}`;
  }
  const [sitesShown, filesShown] = [shown(all(".site")), shown(files)];
  openIfFew(words.length ? [sitesShown, filesShown] : []);
  const matches = `${counted(sitesShown.length, "finding")} left, ${counted(filesShown.length, "changed file")}`;
  byId("matches").textContent = words.length ? matches : "";
}

function reveal(hash) {
  const target = byId(hash.slice(1));
  if (!target) return;
  if (target.closest("[hidden]")) {
    if (rule) rule.value = "";
    applyFilter();
  }
  const section = target.closest("details");
  if (section) section.open = true;
  target.scrollIntoView();
}

all("nav, #tools").forEach((node) => (node.hidden = false));
filter?.addEventListener("input", applyFilter);
rule?.addEventListener("change", applyFilter);
byId("expand")?.addEventListener("click", () => shown(files).forEach((file) => (file.open = true)));
byId("collapse")?.addEventListener("click", () => files.forEach((file) => (file.open = false)));
// A second click on one link changes no hash.
document.addEventListener("click", (event) => reveal(event.target.closest("a")?.hash ?? ""));
window.addEventListener("hashchange", () => reveal(location.hash));
if (filter) reveal(location.hash);
