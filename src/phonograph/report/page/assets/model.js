// What the page knows of its files. The user's text only ever enters the document as textContent.

/**
 * @typedef {{name: string, message: string, tiers: string, link: string | null, rank: number, duration: number,
 *   confidence: number | null, words: number, doubtful: number, missing: number, hasDoubts: boolean,
 *   corrected: boolean}} FileRow A file that failed has empty `tiers`.
 * @typedef {{text: string, start: number, end: number}} Phone
 * @typedef {{text: string, status: string, start: number, end: number | null, confidence: number | null,
 *   guessed: boolean, speaker: string | null, microphone: number | null, phones: Phone[], isDoubt: boolean}} Item
 *   A word, or an untranscribed sound. One that was not heard has no `end`, and `start` is where it belongs.
 * @typedef {{start: number, end: number, words: Item[], sounds: Item[]}} View
 * @typedef {{speakers: (string | null)[], channels: (number | null)[], views: View[], doubts: Item[]}} Content
 * @typedef {[string, string, number, number | null, number | null, boolean, string | null, number | null,
 *   [string, number, number][]]} PackedWord
 */

const DOUBTFUL = Number(document.body.dataset.doubtful);

/** @param {string} base64 */
const bytesOf = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));

/** Returns the JSON that was deflated. @param {string} base64 */
function inflate(base64) {
  return new Response(new Blob([bytesOf(base64)]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

/** @param {FileRow} file @returns {Promise<Content>} */
async function unpack(file) {
  /** @type {{speakers: (string | null)[], channels: (number | null)[], views: [number, number, PackedWord[]][],
   *   sounds: [number, number, string | null, string][]}} */
  const { speakers, channels, ...packed } = await inflate(file.tiers);
  /** @param {PackedWord} fields @returns {Item} */
  const asWord = ([text, status, start, end, confidence, guessed, speaker, channel, phones]) => ({
    ...{ text, status, start, end, confidence, guessed, speaker },
    microphone: channels.includes(channel) ? channels.indexOf(channel) : null,
    phones: phones.map(([name, from, to]) => ({ text: name, start: start + from / 1000, end: start + to / 1000 })),
    isDoubt: status === "missing" || (status === "aligned" && (confidence ?? 1) < DOUBTFUL),
  });
  const wordsOfViews = packed.views.map(([, , words]) => words.map(asWord));
  const words = wordsOfViews.flat();
  const microphones = new Map(words.filter(({ status }) => status !== "note").map((word) => [word.speaker, word.microphone]));
  const sounds = packed.sounds.map(([start, end, speaker, kind]) => ({
    ...{ text: kind === "speech" ? "untranscribed" : kind, status: "sound", start, end, speaker },
    ...{ confidence: null, guessed: false, phones: [], isDoubt: kind === "speech" },
    microphone: microphones.get(speaker) ?? null,
  }));
  const views = packed.views.map(([start, end], number) => ({
    ...{ start, end, words: wordsOfViews[number] },
    sounds: sounds.filter((sound) => sound.start < end && sound.end > start),
  }));
  // A run of missing words is one doubt.
  const said = words.filter(({ status }) => status !== "note");
  const firsts = said.filter(({ status }, n) => status !== "missing" || said[n - 1]?.status !== "missing");
  const doubts = [...firsts, ...sounds].filter(({ isDoubt }) => isDoubt).sort((one, other) => one.start - other.start);
  return { speakers, channels, views, doubts };
}

/** Returns text as it is searched: without case, accents, punctuation, or spaces in a script that has none.
 * @param {string} text */
function searchKey(text) {
  const letters = text.toLowerCase().normalize("NFD").replace(/[\u0300-\u036f'’]/g, "");
  const spaced = `${letters} `.replace(/[^\p{L}\p{M}\p{N}]+/gu, " ").trimStart();
  return spaced.replace(/(?<=[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]) /gu, "");
}

/** Returns the first word of each place where a word or phrase stands. @param {Content} content @param {string} phrase */
function findPhrase(content, phrase) {
  const wanted = searchKey(phrase).trim();
  const words = content.views.flatMap((view) => view.words).filter(({ status }) => status !== "note");
  const keys = words.map(({ text }) => searchKey(text));
  const text = keys.join("");
  let reached = 0;
  let match = wanted ? text.indexOf(wanted) : -1;
  return words.filter((_, n) => {
    reached += keys[n].length;
    if (match < 0 || match >= reached) return false;
    match = text.indexOf(wanted, reached);
    return true;
  });
}

/** Returns a time as a clock shows it, in whole seconds. @param {number} seconds */
function clock(seconds) {
  const time = new Date(Math.floor(seconds) * 1000).toISOString();
  return seconds < 3600 ? time.slice(14, 19) : Math.floor(seconds / 3600) + time.slice(13, 19);
}

/** Returns the seconds of "83.5" or "1:23,5", and NaN for anything else. @param {string} text */
function parseTime(text) {
  const parts = text.trim().replace(",", ".").split(":");
  return parts.reduce((total, part) => 60 * total + (/^\d*\.?\d+$/.test(part) ? Number(part) : NaN), 0);
}

/** @param {number} number @param {string} noun */
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** Returns the element of the page that has this id. @param {string} id */
const $ = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** The same for an input or a button. @param {string} id */
const control = (id) => /** @type {HTMLInputElement} */ ($(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {string} textContent
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 */
function element(tag, className, textContent = "", properties = {}) {
  return Object.assign(document.createElement(tag), { className, textContent }, properties);
}
