// Runs the search box, the filters and the list of results. The address keeps their state, so a view can be shared.
"use strict";

const finder = document.getElementById("finder");
const results = document.getElementById("results");
const more = document.getElementById("more");
const clear = document.getElementById("clear");
const box = finder.elements.q;
const search = new Search(gitkbRows.rows, gitkbRows.stopWords);

const STEP = Number(finder.dataset.step);
// The values that a row has for each filter.
const FILTERS = {
  type: (row) => [row.type],
  category: (row) => [row.category],
  state: (row) => [row.pending && "pending", row.doubt && "doubted"],
  file: (row) => row.files ?? [],
};

let view = { rows: [], marks: null };
let texts = "absent"; // Then "loading", and "loaded" or "missing".

function loadTexts() {
  if (texts !== "absent") return;
  texts = "loading";
  const script = Object.assign(document.createElement("script"), { src: finder.dataset.texts });
  script.onload = script.onerror = () => {
    texts = window.gitkbTexts ? "loaded" : "missing";
    search.read(window.gitkbTexts ?? {});
    if (box.value.trim()) update(history.state?.shown);
  };
  document.head.append(script);
}

function chosen() {
  return Object.fromEntries([...new FormData(finder)].filter(([, value]) => value.trim()));
}

function update(shown = STEP) {
  const { q: query, ...filters } = chosen();
  if (query) loadTexts();
  const found = query ? search.find(query) : { rows: search.rows, complete: true, marks: null };
  const passes = (row, except) =>
    Object.keys(filters).every((name) => name === except || FILTERS[name](row).includes(filters[name]));
  view = { ...found, rows: found.rows.filter((row) => passes(row)) };
  for (const name of ["type", "category", "state"]) {
    showCounts(name, found.rows.filter((row) => passes(row, name)));
  }
  document.getElementById("status").textContent = describe(query, filters);
  clear.hidden = !query && !Object.keys(filters).length;
  results.ariaBusy = String(Boolean(query) && texts === "loading");
  results.replaceChildren();
  showUpTo(shown);
}

function showCounts(name, rows) {
  const counts = new Map();
  for (const row of rows) {
    for (const value of FILTERS[name](row)) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  for (const input of finder.querySelectorAll(`input[name=${name}]:not([value=""])`)) {
    input.nextElementSibling.textContent = (counts.get(input.value) ?? 0).toLocaleString("en");
    input.parentElement.classList.toggle("empty", !counts.has(input.value));
  }
}

function describe(query, filters) {
  const count = view.rows.length;
  const pages = `${count ? count.toLocaleString("en") : "No"} ${count === 1 ? "page" : "pages"}`;
  const about = filters.file ? ` about ${filters.file}` : "";
  if (query && texts === "loading") return "Searching…";
  if (!count) return `${pages}${about} found. Try fewer words or filters.`;
  if (!query) return `${pages}${about}, newest first`;
  const partly = view.complete ? "" : " with some of these words";
  return `${pages}${about}${partly}, best first${texts === "missing" ? " (only titles and summaries were searched)" : ""}`;
}

function showUpTo(shown) {
  results.append(...view.rows.slice(results.children.length, shown).map(item));
  more.hidden = results.children.length >= view.rows.length;
  const query = String(new URLSearchParams(chosen()));
  try {
    history.replaceState({ shown }, "", query ? `?${query}` : location.pathname);
  } catch {
    // Some browsers refuse this on file://, or when it comes too often. The list is right all the same.
  }
}

function item(row) {
  const element = document.getElementById("row").content.firstElementChild.cloneNode(true);
  const part = (name) => element.querySelector(`.${name}`);
  part("title").setAttribute("href", row.address);
  part("type").dataset.type = row.type;
  write(part("title"), row.title);
  write(part("summary"), view.marks ? search.passage(row, view.marks) : (row.summary ?? ""));
  const labels = { ...row, file: row.files?.[0], pending: row.pending && "pending" };
  for (const name of ["type", "category", "day", "file", "pending", "doubt"]) part(name).textContent = labels[name] ?? "";
  return element;
}

/** Adds the text as text, with its code spans and what the search matched. */
function write(element, text) {
  if (/[ぁ-ゖ]/.test(text)) element.lang = "ja";
  const pieces = text.split("`");
  (pieces.length % 2 && !text.includes("``") ? pieces : [text]).forEach((piece, number) => {
    const parent = number % 2 ? element.appendChild(document.createElement("code")) : element;
    (view.marks ? piece.split(new RegExp(`(${view.marks.source})`, "i")) : [piece]).forEach((run, place) => {
      parent.append(place % 2 ? Object.assign(document.createElement("mark"), { textContent: run }) : run);
    });
  });
}

function restore(parameters) {
  finder.reset();
  for (const name of ["q", ...Object.keys(FILTERS)]) {
    if (finder.elements[name]) finder.elements[name].value = parameters.get(name) ?? "";
  }
}

/** `/` goes to the search box, and the arrow keys walk from there through the results. */
function onKey(event) {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const stops = [box, ...results.querySelectorAll("a")];
  const here = stops.indexOf(event.target);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const next = event.key === "/" && here !== 0 ? box : step && here >= 0 && stops[here + step];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

finder.addEventListener("input", (event) => event.isComposing || update());
finder.addEventListener("compositionend", () => update());
finder.addEventListener("submit", (event) => {
  event.preventDefault();
  results.querySelector("a")?.focus();
});
box.addEventListener("focus", loadTexts);
document.addEventListener("keydown", onKey);
more.addEventListener("click", () => {
  const first = results.children.length;
  showUpTo(first + STEP);
  results.children[first].querySelector("a").focus();
});
clear.addEventListener("click", () => {
  restore(new URLSearchParams());
  update();
  box.focus();
});

restore(new URLSearchParams(location.search));
update(history.state?.shown);
