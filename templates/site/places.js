// Tells which pages are about a place, as `gitkb context` does. An anchor is a file, a `folder/` or a glob.
"use strict";

const MAX_PLACES_OFFERED = 12;
const globPatterns = new Map();

/** A `*` matches across folders, and `**` with its slash also matches no folder at all. */
function matchesGlob(path, glob) {
  if (!glob.includes("*")) return false;
  if (!globPatterns.has(glob)) {
    const pieces = glob.split(/\*\*\/|\*+/).map((piece) => literal(piece).replaceAll("\\?", "."));
    // Taking each piece at its first chance, in a lookahead, keeps many stars from making it slow.
    const middle = pieces.slice(1, -1).map((piece, number) => `(?=(.*?${piece}))\\${number + 1}`);
    globPatterns.set(glob, new RegExp(`^${pieces[0]}${middle.join("")}.*${pieces.at(-1)}$`));
  }
  return globPatterns.get(glob).test(path);
}

function bearsOn(anchor, place) {
  if (anchor === place || matchesGlob(place, anchor) || matchesGlob(anchor, place)) return true;
  return (place.endsWith("/") && anchor.startsWith(place)) || (anchor.endsWith("/") && place.startsWith(anchor));
}

const isAbout = (row, place) => (row.files ?? []).some((anchor) => bearsOn(anchor, place));

/** Gives `a/`, `a/b/` and `a/b/c.py` for the last. */
function stepsTo(place) {
  return Array.from(place.matchAll(/[^/]+\/?/g), (step) => place.slice(0, step.index + step[0].length));
}

/** Reads a path as people type it. A folder needs no slash at its end. */
function placeNamed(typed, rows) {
  const path = typed
    .trim()
    .replaceAll("\\", "/")
    .replace(/^(?:\.?\/)+|^\.$/, "");
  return isFolder(`${path}/`, rows) ? `${path}/` : path;
}

function isFolder(path, rows) {
  return path.endsWith("/") && rows.some((row) => row.files?.some((anchor) => anchor.startsWith(path)));
}

/** Gives what is right inside a folder and most of these rows name, the folders first. */
function placesInside(folder, rows) {
  const counts = new Map();
  for (const row of rows) {
    const inside = (row.files ?? []).filter((anchor) => anchor.startsWith(folder) && anchor !== folder);
    const names = inside.map((anchor) => /^[^/]*\/?/.exec(anchor.slice(folder.length))[0]);
    for (const name of new Set(names)) counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  const names = [...counts.keys()].filter((name) => !name.includes("*"));
  names.sort().sort((one, other) => other.endsWith("/") - one.endsWith("/") || counts.get(other) - counts.get(one));
  return names.slice(0, MAX_PLACES_OFFERED).map((name) => folder + name);
}
