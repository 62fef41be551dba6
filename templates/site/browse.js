// Runs the search box, the filters and the list of results. The address keeps their state, so a view can be shared.
"use strict";

const finder = document.getElementById("finder");
const results = document.getElementById("results");
const more = document.getElementById("more");
const clear = document.getElementById("clear");
const places = document.getElementById("places");
const box = finder.elements.q;
const { rows, stopWords } = gitkbRows;
const rowAt = new Map(rows.map((row) => [row.address, row]));

const STEP = Number(finder.dataset.step);
// The values that a row has for each filter.
const FILTERS = {
  type: (row) => [row.type],
  category: (row) => [row.category],
  state: (row) => [row.pending && "pending", row.doubt && "doubted"],
};

let view = { matches: [], query: null, place: "" };
let search = null; // Until the texts have come.
let isLoading = false;
let wasTyping = false;

function create(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function loadTexts() {
  if (isLoading || search) return;
  isLoading = true;
  const script = create("script", { src: finder.dataset.texts });
  script.onload = script.onerror = () => {
    search = new Search(rows, stopWords, window.gitkbTexts);
    isLoading = false;
    if (box.value.trim()) update(history.state?.shown);
  };
  document.head.append(script);
}

function chosen() {
  return Object.fromEntries([...new FormData(finder)].filter(([, value]) => value.trim()));
}

/** Takes the words that name a folder, such as `orders/`, out of what was typed. */
function splitOffFolders(typed) {
  const folders = [];
  const text = typed.replace(/(?<!\S)\S+\/(?!\S)/g, (word) => {
    const folder = placeNamed(word, rows);
    if (!isFolder(folder, rows)) return word;
    folders.push(folder);
    return "";
  });
  return { folders, text: text.trim() };
}

function update(shown = STEP) {
  const { q: typed = "", file, ...filters } = chosen();
  const { folders, text } = splitOffFolders(typed);
  const wanted = file ? [file, ...folders] : folders;
  if (text) loadTexts();
  const query = text && search ? search.read(text) : null;
  const anywhere = query ? search.matches(query) : rows.map((row) => ({ row, complete: true }));
  const here = anywhere.filter(({ row }) => wanted.every((place) => isAbout(row, place)));
  const passing = (except) =>
    here.filter(({ row }) =>
      Object.keys(filters).every((name) => name === except || FILTERS[name](row).includes(filters[name])),
    );

  const matches = passing();
  const listed = shortlist(matches);
  const isFiltered = wanted.length || Object.keys(filters).length;
  view = { matches: query && !isFiltered ? withReplacements(listed) : listed, query, place: wanted.at(-1) ?? "" };
  for (const name of Object.keys(FILTERS)) {
    const others = passing(name);
    showCounts(name, (value) => shortlist(others.filter(({ row }) => FILTERS[name](row).includes(value))).length);
  }
  showPlaces(matches);
  finder.querySelectorAll("label:has(:checked), [aria-current]").forEach(bringIntoView);
  const isWaiting = Boolean(text) && !search;
  document.getElementById("status").textContent = isWaiting ? "Searching…" : describe(matches);
  clear.hidden = !Object.keys(chosen()).length;
  results.ariaBusy = String(isWaiting);
  results.replaceChildren();
  showUpTo(shown);
}

/** What replaced a lesson comes just before it. */
function withReplacements(listed) {
  const byRow = new Map();
  for (const match of listed) {
    for (const address of match.row.replacedBy ?? []) byRow.set(rowAt.get(address), { row: rowAt.get(address) });
    byRow.set(match.row, match);
  }
  return [...byRow.values()];
}

function showCounts(name, countOf) {
  for (const input of finder.querySelectorAll(`input[name=${name}]:not([value=""])`)) {
    const count = countOf(input.value);
    input.nextElementSibling.textContent = count.toLocaleString("en");
    input.parentElement.classList.toggle("empty", !count);
  }
}

/** Shows the way down to the chosen folder or file, and then what is inside it. */
function showPlaces(matches) {
  const link = (place, label = /[^/]*\/?$/.exec(place)[0]) => {
    const element = create("a", { href: addressOf(aboutPlace(place)), textContent: label });
    if (place === view.place) element.ariaCurrent = "true";
    element.dataset.place = place;
    return element;
  };
  const above = [link("", "all"), ...stepsTo(view.place).map((place) => link(place))];
  for (const element of above.slice(1)) element.className = "step";
  const listedRows = view.matches.map(({ row }) => row);
  const inside = placesInside(view.place, listedRows).map((place) => {
    const count = shortlist(matches.filter(({ row }) => isAbout(row, place))).length;
    const element = link(place);
    element.append(" ", create("span", { className: "count", textContent: count.toLocaleString("en") }));
    return element;
  });
  const hasInside = !view.place || view.place.endsWith("/");
  places.replaceChildren(...above, ...(hasInside ? inside : []));
  places.parentElement.hidden = !view.place && !rows.some((row) => row.files);
}

function aboutPlace(place) {
  return { ...chosen(), q: splitOffFolders(box.value).text, file: place };
}

/** On a phone a row of filters scrolls sideways. */
function bringIntoView(choice) {
  const row = choice.parentElement;
  const isHidden =
    choice.offsetLeft < row.scrollLeft || choice.offsetLeft + choice.offsetWidth > row.scrollLeft + row.clientWidth;
  if (isHidden) row.scrollLeft = choice.offsetLeft - (row.clientWidth - choice.offsetWidth) / 2;
}

function describe(matches) {
  const count = view.matches.length;
  const pages = `${count ? count.toLocaleString("en") : "No"} ${count === 1 ? "page" : "pages"}`;
  const about = view.place ? ` about ${view.place}` : "";
  if (!count) return `${pages}${about} found. Try fewer words or filters.`;
  if (!view.query) return `${pages}${about}, newest first`;
  const partly = matches.some((match) => match.complete) ? "" : " with some of these words";
  const respelt = view.query.corrections.length ? `. Searched for “${view.query.corrections.join("”, “")}”` : "";
  const remark = window.gitkbTexts ? respelt : " (only titles and summaries were searched)";
  return `${pages}${about}${partly}, best first${remark}`;
}

function showUpTo(shown) {
  results.append(...view.matches.slice(results.children.length, shown).map(item));
  more.hidden = results.children.length >= view.matches.length;
  remember("replaceState", shown);
}

function addressOf(choices) {
  const query = String(new URLSearchParams(Object.entries(choices).filter(([, value]) => value)));
  return query ? `?${query}` : location.pathname;
}

function remember(method, shown = STEP) {
  try {
    history[method]({ shown }, "", addressOf(chosen()));
  } catch {
    // Some browsers refuse this on file://, or when it comes too often. The list is right all the same.
  }
}

/** Each choice is a step that Back undoes. A run of keystrokes is one step. */
function step(isTyping = false) {
  if (!(isTyping && wasTyping)) remember("pushState");
  wasTyping = isTyping;
  update();
}

function item(match) {
  const { row } = match;
  const element = document.getElementById("row").content.firstElementChild.cloneNode(true);
  const part = (name) => element.querySelector(`.${name}`);
  part("title").setAttribute("href", row.address);
  part("type").dataset.type = row.type;
  write(part("title"), row.title);
  write(part("summary"), passage(match, view.query));
  const file = row.files?.find((anchor) => !view.place || bearsOn(anchor, view.place));
  const labels = { ...row, file, pending: row.pending && "pending" };
  for (const name of ["type", "category", "day", "file", "pending", "doubt"])
    part(name).textContent = labels[name] ?? "";
  return element;
}

/** Adds the text as text, with its code spans and what the search matched. */
function write(element, text) {
  if (/[ぁ-ゖ]/.test(text)) element.lang = "ja";
  const marks = view.query?.marksIn(text);
  const pieces = text.split("`");
  const hasPairedTicks = pieces.length % 2 && !text.includes("``");
  (hasPairedTicks ? pieces : [text]).forEach((piece, number) => {
    const parent = number % 2 ? element.appendChild(create("code")) : element;
    const runs = marks ? piece.split(marks) : [piece];
    parent.append(...runs.map((run, place) => (place % 2 ? create("mark", { textContent: run }) : run)));
  });
}

function restore(parameters) {
  box.value = parameters.get("q") ?? "";
  finder.elements.file.value = placeNamed(parameters.get("file") ?? "", rows);
  for (const name of Object.keys(FILTERS)) choose(name, parameters.get(name)?.trim().toLowerCase() ?? "");
}

/** A shared address may ask for a value that no page has. It gets a button too, so the reader sees why none shows. */
function choose(name, value) {
  const inputs = [...finder.querySelectorAll(`input[name=${name}]`)];
  let input = inputs.find((each) => each.value.toLowerCase() === value);
  if (!input) {
    const label = inputs[0].closest("div").appendChild(create("label"));
    input = Object.assign(inputs[0].cloneNode(), { value });
    label.append(input, `${value} `, create("span", { className: "count" }));
    label.closest(".filter").hidden = false;
  }
  input.checked = true;
}

function showAddressed() {
  wasTyping = false;
  restore(new URLSearchParams(location.search));
  update(history.state?.shown);
}

/** `/` goes to the search box, and the arrow keys walk from there through the results. */
function onKey(event) {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const stops = [box, ...results.querySelectorAll("a")];
  const here = stops.indexOf(event.target);
  const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  let next = null;
  if (event.key === "/" && event.target !== box) next = box;
  else if (move && here >= 0) next = stops[here + move];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

finder.addEventListener("input", (event) => event.isComposing || step(event.target === box));
finder.addEventListener("compositionend", () => step(true));
finder.addEventListener("submit", (event) => {
  event.preventDefault();
  results.querySelector("a")?.focus();
});
box.addEventListener("focus", loadTexts);
document.addEventListener("keydown", onKey);
places.addEventListener("click", (event) => {
  const place = event.target.closest("a")?.dataset.place;
  if (place === undefined || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  restore(new URLSearchParams(aboutPlace(place)));
  step();
  places.querySelector("[aria-current]").focus();
});
more.addEventListener("click", () => {
  const first = results.children.length;
  showUpTo(first + STEP);
  results.children[first].querySelector("a").focus();
});
clear.addEventListener("click", () => {
  restore(new URLSearchParams());
  step();
  box.focus();
});
window.addEventListener("popstate", showAddressed);

showAddressed();
