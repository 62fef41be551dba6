// Cuts text into terms, and guesses what a misspelt word means. It follows gitkb/store/fulltext, so that the site
// finds what `gitkb search` finds.
"use strict";

const CJK = "々\\u3400-\\u9fff\\uf900-\\ufaffァ-ヺーぁ-ゖ가-힣";
const WORD = new RegExp(`[${CJK}]+|(?:(?![${CJK}])[\\p{L}\\p{N}_])+`, "gu");
const IS_CJK = new RegExp(`^[${CJK}]`);
const IDENTIFIER_PART = /[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+/g;
const HYPHENATED = /(?<![\w./-])([A-Za-z]{1,20})(?:-|\.(?=js\b))([A-Za-z]{2,20})(?![\w/-])/g;
const INFLECTION = /^(?:e|es|s|ed|ing|ings|y|ies|ied|ying|ly)?$/;
const DERIVATION =
  /^(?:al|er|[ai]bi?l|iv|ful|ous|[ae]n[ct]|e?ment|e?ness|ion|at|or|iz|it|ic|ism){1,3}(?:e|es|s|ed|ing|y|ies|e?ly)?$/;
const ONE_SHORT_SYLLABLE = /^[^aeiouy]*[aeiouy][^aeiouwxy]$/; // `hoping` is `hope`, and not `hop`.
const MAX_WORD = 80;
const MAX_COMPLETIONS = 3;
const SHORTEST_RESPELT = 4;
const LONG_ENOUGH_FOR_TWO_SLIPS = 8;

const isAscii = (text) => !/[^\0-\x7f]/.test(text);
const isHash = (word) => /^k?[0-9a-f]{7,}$/.test(word) && /\d/.test(word);
/** One CJK character, or a pair with a particle or an ending in it. Any two Japanese texts share some. */
const isFragment = (term) => IS_CJK.test(term) && (term.length === 1 || /[ぁ-ゖ]/.test(term));

/** Takes off accents, and gives Japanese characters their usual width. */
function unaccented(text) {
  if (isAscii(text)) return text;
  const decomposed = text.normalize("NFKD");
  return decomposed.replace(/[\u0300-\u036f]/g, "").normalize("NFC");
}

function wordsOf(text) {
  const spelt = unaccented(text)
    .replace(/\b(?:can|won)['’]t\b|n['’]t\b|\b['’](?:s|re|ve|ll|d|m)\b/gi, "")
    .replace(/\bc\+\+/gi, "cpp ")
    .replace(/\b([cf])#/gi, "$1sharp ");
  return spelt.match(isAscii(spelt) ? /\w+/g : WORD) ?? [];
}

/** `time-out` and `Node.js` are also written `timeout` and `nodejs`. */
function joinedWordsOf(text) {
  return Array.from(text.matchAll(HYPHENATED), ([, first, second]) => (first + second).toLowerCase());
}

function cjkTerms(run) {
  if (run.length === 1) return [run];
  const pairs = Array.from(run.slice(1), (character, place) => run[place] + character);
  return [...(run.match(/[\u3400-\u9fff\uf900-\ufaff]/g) ?? []), ...pairs];
}

/** Counts the letters that were added, dropped, changed or swapped. */
function slipsBetween(one, other) {
  const table = Array.from({ length: one.length + 1 }, (_, row) => [row]);
  table[0] = [...Array(other.length + 1).keys()];
  for (let row = 1; row <= one.length; row += 1) {
    for (let column = 1; column <= other.length; column += 1) {
      const changed = table[row - 1][column - 1] + (one[row - 1] !== other[column - 1]);
      const isSwap = row > 1 && one[row - 1] === other[column - 2] && one[row - 2] === other[column - 1];
      const swapped = isSwap ? table[row - 2][column - 2] + 1 : Infinity;
      table[row][column] = Math.min(table[row - 1][column] + 1, table[row][column - 1] + 1, changed, swapped);
    }
  }
  return table[one.length][other.length];
}

/** The words of the site. The build gives each its stem, so the browser needs no stemmer. */
class Vocabulary {
  /** `stems` holds pairs of a spelling and its stem, the commonest first. */
  constructor(stems, stopWords) {
    this.stems = new Map(stems);
    this.known = new Set(this.stems.values());
    this.spellings = [...this.stems.keys()];
    this.stopWords = new Set(stopWords);
  }

  /** A whole identifier comes before its parts, so `expire_on_commit` and `expireOnCommit` give the same. */
  spellingsOf(word) {
    const whole = word.toLowerCase().replaceAll("_", "");
    if (!whole || this.stopWords.has(whole) || whole.length > MAX_WORD) return [];
    const parts = (isAscii(word) ? word.match(IDENTIFIER_PART) : word.split("_")).map((part) => part.toLowerCase());
    if (parts.length < 2 || isHash(whole)) return [whole];
    return [whole, ...parts.filter((part) => part.length > 1 && !this.stopWords.has(part))];
  }

  termsOf(word) {
    return IS_CJK.test(word) ? cjkTerms(word) : this.spellingsOf(word).map((spelling) => this.stem(spelling));
  }

  /** A form that no page holds gets the longest known stem that leaves an English ending. */
  stem(spelling) {
    if (this.stems.has(spelling)) return this.stems.get(spelling);
    for (let length = spelling.length; length >= 3; length -= 1) {
      const [base, ending] = [spelling.slice(0, length), spelling.slice(length)];
      if (!INFLECTION.test(ending) && !(length > 3 && DERIVATION.test(ending))) continue;
      const keepsItsE = ONE_SHORT_SYLLABLE.test(base) && /^(?:e|ing)/.test(ending);
      const forms = keepsItsE ? [`${base}e`] : [base, base.replace(/y$/, "i"), base.replace(/(.)\1$/, "$1")];
      const stem = forms.find((form) => this.known.has(form));
      if (stem) return stem;
    }
    return spelling;
  }

  /** Gives the words that an unknown one may be the start of, or the one that is a slip away. */
  meantBy(word) {
    const completions = this.spellings.filter((other) => other.startsWith(word));
    // A page may know only the start of a hash.
    if (isHash(word))
      return [...completions, ...this.spellings.filter((other) => isHash(other) && word.startsWith(other))];
    if (completions.length) return completions.slice(0, MAX_COMPLETIONS);
    if (word.length < SHORTEST_RESPELT || /\d/.test(word)) return [];
    const sameInitial = this.spellings.filter((other) => other[0] === word[0]);
    const ending = word.slice(2);
    const sameEnding = this.spellings.filter((other) => ending.length >= SHORTEST_RESPELT && other.endsWith(ending));
    const meant = nearest(word, sameInitial) ?? nearest(word, sameEnding) ?? nearest(`${word}s`, sameInitial);
    if (meant) return [meant];
    const root = word.replace(/(?<=.{5})(?:ing|ed|es|e|s)$/, "");
    return sameInitial.filter((other) => other.startsWith(root)).slice(0, MAX_COMPLETIONS);
  }
}

function nearest(word, commonestFirst) {
  const allowed = word.length >= LONG_ENOUGH_FOR_TWO_SLIPS ? 2 : 1;
  // Changing one letter of four gives another word, so only swapped and dropped letters count.
  const mayBeMeant = (other) => word.length > SHORTEST_RESPELT || [...word].every((letter) => other.includes(letter));
  const likely = commonestFirst.filter((other) => Math.abs(other.length - word.length) <= allowed && mayBeMeant(other));
  const slips = likely.map((other) => slipsBetween(word, other));
  return likely[slips.indexOf(slips.reduce((least, each) => Math.min(least, each), allowed))];
}
