// Finds and ranks pages. It scans their text instead of consulting an index: that is quick enough for tens of
// thousands of pages, and it needs no dictionary for Japanese, which has no spaces between its words.
"use strict";

const MAX_TERMS = 16;
const KANJI = "\\p{sc=Han}々";
const KATAKANA = "\\p{sc=Katakana}ー";
const HIRAGANA = "\\p{sc=Hiragana}";
const LETTER = `(?:(?![${KANJI}${KATAKANA}${HIRAGANA}])[\\p{L}\\p{N}\\p{M}_])`;
// A phrase in quotes, a run of one Japanese script, or a word. A path or a dotted name is one word.
const WORD = new RegExp(
  `"([^"]+)"|[${KANJI}]+|[${KATAKANA}]+|[${HIRAGANA}]+|${LETTER}+(?:[./]${LETTER}+)*(?:\\+\\+|#|['’]\\w+)?`,
  "gu",
);
const IS_HIRAGANA = new RegExp(`^[${HIRAGANA}]+$`, "u");
const IS_COMPOUND = new RegExp(`^[${KANJI}${KATAKANA}]{3,}$`, "u");
// What a term is worth: as a word of the title, inside a word there, and the same two in the text.
const [TITLE_WORD, TITLE_PART, TEXT_WORD, TEXT_PART] = [4, 2, 1.5, 0.5];

/** Blind to letter case, to accents, and to the width of Japanese characters. */
function fold(text) {
  const lower = text.toLowerCase();
  if (!/[^\0-\x7f]/.test(lower)) return lower;
  return text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").normalize("NFC").toLowerCase();
}

function literal(text) {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
}

/** A pattern for the word in any inflection, so that `retries` finds `retry`, and `stop` finds `stopped`. */
function inflected(word) {
  const [, base] = /^(.{3,}?)(?:ies|ied|ying|y|ing|ed|es|e|(?<![su])s)?$/.exec(word);
  const ending = word.slice(base.length);
  if (/^(?:ie[sd]|ying|y)$/.test(ending)) return `${base}(?:y|ys|yed|ying|ies|ied)`;
  if (/^es?$/.test(ending) && !/[sxzho]$/.test(base)) return `${base}(?:e|es|ed|ing)`; // `note` is not `not`.
  const root = base.length > 3 ? base.replace(/(.)\1$/, "$1") : base;
  return `${root}${root.at(-1)}?(?:e|es|s|ed|ing)?`;
}

/** `whole` finds a word as such; `anywhere` also finds it half typed, or inside an identifier. */
function term(word, isPhrase = false) {
  const exact = literal(word.replace(/(?<=..)ー$/, "")); // サーバー is also spelt サーバ.
  if (isPhrase || !/^\w/.test(word)) return { whole: new RegExp(exact), anywhere: new RegExp(exact) };
  const whole = `\\b${/^[a-z]{3,}$/.test(word) ? inflected(word) : exact}(?!\\w)`;
  return { whole: new RegExp(whole), anywhere: new RegExp(`${word.length < 4 ? "\\b" : ""}${exact}\\w*|${whole}`) };
}

class Search {
  constructor(rows, stopWords) {
    this.rows = rows;
    this.stopWords = new Set(stopWords);
    this.titles = rows.map((row) => fold(row.title));
    this.read({});
  }

  /** Takes the full texts, by address. Until they come, only what a row shows is searched. */
  read(texts) {
    this.texts = texts;
    this.folded = this.rows.map((row) =>
      fold([texts[row.address] ?? row.summary, row.type, row.category, ...(row.files ?? [])].join("\n")),
    );
  }

  terms(query) {
    const found = [...fold(query).matchAll(WORD)].map(([word, phrase]) => [word.replace(/['’]s$/, ""), phrase]);
    const telling = found.filter(([word, phrase]) => phrase || !(this.stopWords.has(word) || IS_HIRAGANA.test(word)));
    if (!found.length) return [term(fold(query.trim()), true)];
    return (telling.length ? telling : found)
      .flatMap(([word, phrase]) => (phrase ? term(phrase, true) : this.parts(word).map((part) => term(part))))
      .slice(0, MAX_TERMS);
  }

  /** A Japanese compound that no page holds is looked for as the longest pieces that some page does. */
  parts(word) {
    if (!IS_COMPOUND.test(word) || this.holds(word.replace(/ー$/, ""))) return [word];
    let length = 1;
    while (length < word.length && this.holds(word.slice(0, length + 1))) length += 1;
    if (length < 2) return [word];
    return [word.slice(0, length), ...(word.length - length > 1 ? this.parts(word.slice(length)) : [])];
  }

  holds(text) {
    return this.titles.some((title, number) => title.includes(text) || this.folded[number].includes(text));
  }

  /** The pages that hold every term, best first; failing that, those that hold the most. */
  find(query) {
    const terms = this.terms(query);
    const scores = new Float32Array(this.rows.length);
    const held = new Uint8Array(this.rows.length);
    for (const each of terms) {
      const worth = this.rows.map((_, number) => this.worth(each, number));
      const rarity = Math.log(1 + this.rows.length / (1 + worth.filter(Boolean).length));
      worth.forEach((value, number) => {
        scores[number] += value * rarity * (this.rows[number].doubt ? 0.6 : 1);
        held[number] += value > 0;
      });
    }
    const complete = held.includes(terms.length);
    const numbers = [...held.keys()].filter((number) => held[number] >= (complete ? terms.length : 1));
    numbers.sort((one, other) => held[other] - held[one] || scores[other] - scores[one] || one - other);
    const marks = new RegExp(terms.map((each) => each.anywhere.source).join("|"), "gi");
    return { rows: numbers.map((number) => this.rows[number]), complete, marks };
  }

  worth({ whole, anywhere }, number) {
    const [title, text] = [this.titles[number], this.folded[number]];
    if (anywhere.test(title)) return whole.test(title) ? TITLE_WORD : TITLE_PART;
    if (anywhere.test(text)) return whole.test(text) ? TEXT_WORD : TEXT_PART;
    return 0;
  }

  /** The row's summary, unless only the rest of its text shows why it was found. */
  passage(row, marks) {
    const summary = row.summary ?? "";
    if (`${row.title}\n${summary}`.search(marks) >= 0) return summary;
    const line = (this.texts[row.address] ?? "").split("\n").findLast((each) => each.search(marks) >= 0);
    if (!line) return summary;
    const start = Math.max(0, line.search(marks) - 50);
    return start ? `…${line.slice(start, start + 240).replace(/^\w* /, "")}` : line.slice(0, 240);
  }
}
