// Finds pages, and ranks them by BM25 with the weights of `gitkb search`.
"use strict";

const MAX_WORDS = 64;
const MAX_RESPELT = 6;
const PHRASE = /"([^"]*[^"\s][^"]*)"/g;
const TITLE_WEIGHT = 5;
const LENGTH_PENALTY = 0.75;
const [SATURATION, CJK_SATURATION] = [3, 0.8];
const GUESS_WEIGHT = 0.8; // Of a term that the query did not spell that way.
const MIN_COVERAGE_BY_FRAGMENTS = 0.25;
// The share of the best score that a page needs when it lacks a word: beside pages that hold them all, and otherwise.
const [CLOSE_SHARE, LEAST_SHARE] = [0.75, 0.05];

function literal(text) {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
}

/** The titles of all pages, or their texts. */
class Field {
  constructor(texts, vocabulary, weight) {
    this.texts = texts;
    this.pagesByTerm = new Map(); // A page is listed as often as it holds the term.
    const listsByWord = new Map();
    const add = (word, page) => {
      let lists = listsByWord.get(word);
      if (!lists) {
        lists = vocabulary.termsOf(word).map((term) => this.listFor(term));
        listsByWord.set(word, lists);
      }
      for (const list of lists) list.push(page);
      return lists.length;
    };
    const sizes = texts.map((text, page) => {
      for (const word of joinedWordsOf(text)) add(word, page);
      return wordsOf(text).reduce((size, word) => size + add(word, page), 0);
    });
    const average = sizes.reduce((sum, size) => sum + size, 0) / sizes.length || 1;
    this.weights = sizes.map((size) => weight / (1 - LENGTH_PENALTY + (LENGTH_PENALTY * size) / average));
  }

  listFor(term) {
    if (!this.pagesByTerm.has(term)) this.pagesByTerm.set(term, []);
    return this.pagesByTerm.get(term);
  }

  /** A phrase is a term that starts with a quote mark. */
  pagesHolding(term) {
    if (!term.startsWith('"')) return this.pagesByTerm.get(term) ?? [];
    const pattern = new RegExp(phrasePattern(term), "i");
    return [...this.texts.keys()].filter((page) => pattern.test(unaccented(this.texts[page])));
  }
}

function phrasePattern(term) {
  return `${/^"\w/.test(term) ? "\\b" : ""}${literal(term.slice(1))}`;
}

/** What was typed, as weighted terms. */
class Query {
  constructor(text, vocabulary, isKnown) {
    Object.assign(this, { vocabulary, isKnown });
    this.shares = new Map(); // By term.
    this.needs = []; // For each word, the sets of terms of which a page must hold one whole.
    this.phrases = [];
    this.corrections = [];
    // A stop word in backticks is a language's keyword.
    const quoted = text.replace(/`(\w+)`/g, (span, word) => (vocabulary.termsOf(word).length ? span : `"${word}"`));
    for (const [, phrase] of quoted.matchAll(PHRASE)) this.addPhrase(phrase);
    const words = wordsOf(quoted.replace(PHRASE, " ")).slice(0, MAX_WORDS);
    const joined = words.slice(1).map((word, place) => this.joined(words[place], word));
    words.forEach((word, place) => this.addWord(word, [joined[place - 1], joined[place]].filter(Boolean)));
    // With only stop words or punctuation to go by, those are looked for as they are.
    if (!this.needs.length) (words.length ? words : [text]).forEach((word) => this.addPhrase(word));
    // A pasted error quotes names that a page may word otherwise. Only a phrase that stands alone must be exact.
    const termsOfPhrases = this.phrases.flatMap(wordsOf).flatMap((word) => vocabulary.termsOf(word));
    if (words.length) this.weigh(termsOfPhrases, 1);
  }

  addPhrase(phrase) {
    const term = `"${unaccented(phrase.trim())}`;
    this.phrases.push(term);
    this.needs.push([this.weigh([term], 1)]);
  }

  addWord(word, joined) {
    const terms = this.weigh(this.vocabulary.termsOf(word), 1);
    if (!terms.length) return;
    if (IS_CJK.test(word)) {
      const telling = terms.filter((term) => !isFragment(term) && !(term.endsWith("ー") && word.endsWith(term)));
      this.needs.push([telling.length ? telling : terms]);
      return;
    }
    const [whole, ...parts] = this.vocabulary.spellingsOf(word).map((spelling) => this.readings(spelling));
    const choices = [...whole, ...this.weigh(joined, GUESS_WEIGHT)].map((term) => [term]);
    // The parts of an identifier stand for it only where no page has it whole.
    if (parts.length && !whole.some(this.isKnown)) choices.push(parts.map(([term]) => term));
    this.needs.push(choices);
  }

  /** Gives the spelling's stem, or if no page holds that, the stems of what may have been meant. */
  readings(spelling) {
    const stem = this.vocabulary.stem(spelling);
    const meant = this.isKnown(stem) || this.corrections.length >= MAX_RESPELT ? [] : this.vocabulary.meantBy(spelling);
    if (!meant.length) return [stem];
    if (!meant[0].startsWith(spelling) && !isHash(spelling)) this.corrections.push(meant[0]);
    this.shares.delete(stem);
    const stems = meant.map((word) => this.vocabulary.stem(word));
    return this.weigh(stems, GUESS_WEIGHT);
  }

  /** `time out` may be written `timeout`. */
  joined(first, second) {
    const [term] = isAscii(first + second) ? this.vocabulary.termsOf((first + second).toLowerCase()) : [];
    return this.isKnown(term) && !this.vocabulary.termsOf(first).includes(term) && term;
  }

  weigh(terms, share) {
    for (const term of terms) this.shares.set(term, Math.max(share, this.shares.get(term) ?? 0));
    return terms;
  }

  /** Gives a pattern for what to mark in this text, or null if it holds nothing of the query. */
  marksIn(text) {
    const marks = new Set(this.phrases.map(phrasePattern));
    for (const word of new Set([...wordsOf(text), ...(text.match(WORD) ?? [])])) {
      const held = this.vocabulary.termsOf(word).filter((term) => this.shares.has(term));
      if (!held.length) continue;
      if (IS_CJK.test(word)) {
        const pairs = held.filter((term) => !isFragment(term));
        for (const pair of pairs) marks.add(`(?=${pair}).|(?<=${pair[0]})${pair[1]}`);
      } else {
        marks.add(isAscii(word) ? `\\b${word}\\b` : word);
      }
    }
    const pattern = new RegExp(`((?:${[...marks].join("|")})+)`, "i");
    return marks.size && pattern.test(text) ? pattern : null;
  }
}

class Search {
  /** Each section of a document is ranked as a page. Without `texts`, what the rows show is searched. */
  constructor(rows, stopWords, { texts, stems = [] } = {}) {
    this.rows = rows;
    this.pages = texts ?? rows.map(({ title, summary = "" }, row) => ({ row, title, text: summary }));
    this.vocabulary = new Vocabulary(stems, stopWords);
    const titles = this.pages.map((page) => page.title);
    const bodies = this.pages.map((page) => page.text);
    this.fields = [new Field(titles, this.vocabulary, TITLE_WEIGHT), new Field(bodies, this.vocabulary, 1)];
  }

  read(text) {
    return new Query(text, this.vocabulary, (term) => this.fields.some((field) => field.pagesByTerm.has(term)));
  }

  /** Gives the rows that hold any term, best first. `complete` marks those that hold every word. */
  matches(query) {
    const count = this.pages.length;
    const scores = new Float64Array(count);
    const heldWeight = new Float64Array(count);
    const isTelling = new Uint8Array(count);
    const frequencies = new Map();
    let queryWeight = 0;
    for (const [term, share] of query.shares) {
      const frequency = this.frequency(term);
      const weight = share * Math.log(1 + (count - frequency.size + 0.5) / (frequency.size + 0.5));
      const saturation = IS_CJK.test(term) ? CJK_SATURATION : SATURATION;
      const tells = !isFragment(term);
      for (const [page, times] of frequency) {
        scores[page] += (weight * times * (saturation + 1)) / (times + saturation);
        heldWeight[page] += weight;
        isTelling[page] ||= tells;
      }
      frequencies.set(term, frequency);
      queryWeight += weight;
    }
    const matches = new Map();
    this.pages.forEach(({ row: number, text }, page) => {
      const holds = (term) => frequencies.get(term)?.has(page);
      const isEnough = isTelling[page] || heldWeight[page] >= MIN_COVERAGE_BY_FRAGMENTS * queryWeight;
      if (!isEnough) return;
      const complete = query.needs.every((choices) => choices.some((terms) => terms.every(holds)));
      const row = this.rows[number];
      const match = { row, text, score: scores[page] * (row.trust ?? 1) };
      const earlier = matches.get(row) ?? match;
      matches.set(row, { ...(earlier.score > match.score ? earlier : match), complete: complete || earlier.complete });
    });
    return [...matches.values()].sort((one, other) => other.score - one.score);
  }

  /** Tells by page how often it holds the term, weighted by where. */
  frequency(term) {
    const frequency = new Map();
    for (const field of this.fields) {
      for (const page of field.pagesHolding(term))
        frequency.set(page, (frequency.get(page) ?? 0) + field.weights[page]);
    }
    return frequency;
  }
}

/** Gives the row's summary, unless only the rest of its text shows why it was found. */
function passage({ row, text = "" }, query) {
  const summary = row.summary ?? "";
  if (!query || query.marksIn(`${row.title}\n${summary}`)) return summary;
  const line = text.split("\n").findLast((each) => query.marksIn(each));
  if (!line) return summary;
  const start = Math.max(0, line.search(query.marksIn(line)) - 50);
  return start ? `…${line.slice(start, start + 240).replace(/^\w* /, "")}` : line.slice(0, 240);
}

/** Leaves out the weak matches. What is weak depends on the others, so filter first. */
function shortlist(matches) {
  const share = matches.some((match) => match.complete) ? CLOSE_SHARE : LEAST_SHARE;
  return matches.filter((match) => match.complete || match.score >= share * matches[0].score);
}
