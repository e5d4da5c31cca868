// One file, a passage at a time. The user's text only ever enters the page as textContent.

const $ = (id) => document.getElementById(id);
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function element(tag, className, textContent, properties) {
  return Object.assign(document.createElement(tag), { className, textContent }, properties);
}

function clock(seconds) {
  const time = new Date(Math.floor(seconds) * 1000).toISOString();
  return seconds < 3600 ? time.slice(14, 19) : Math.floor(seconds / 3600) + time.slice(13, 19);
}

async function unpack(base64) {
  const stream = new Blob([bytesOf(base64)]).stream().pipeThrough(new DecompressionStream("deflate"));
  const { speakers, untranscribed, passages } = await new Response(stream).json();
  const asWord = ([text, status, start, end, confidence, guessed, speaker, phones]) => {
    const doubtful = status === "aligned" && confidence !== null && confidence < 0.5;
    return { text, status, start, end, confidence, guessed, speaker, phones, doubtful };
  };
  const asPassage = ([start, end, packed]) => {
    const words = packed.map(asWord), gaps = untranscribed.filter(([from, to]) => from < end && to > start);
    return { start, end, words, gaps, doubts: words.filter(isDoubt).length + gaps.length };
  };
  return { speakers, passages: passages.map(asPassage) };
}

const isDoubt = (word) => word.doubtful || word.status === "missing";
const classOf = (word) => [word.status, word.doubtful && "doubtful", word.guessed && "guessed"].filter(Boolean).join(" ");

function describe(word) {
  if (word.start === null) return `${word.text}: ${word.status === "note" ? "a note" : "not found in the audio"}`;
  const confidence = word.confidence === null ? "" : `, confidence ${word.confidence.toFixed(2)}`;
  const phones = word.phones.length ? `, ${word.phones.map(([name]) => name).join(" ")}` : "";
  return `${word.text}: ${word.start.toFixed(3)} to ${word.end.toFixed(3)} s${confidence}${phones}`;
}

class Viewer {
  constructor() {
    const unplayable = "The browser cannot play the recording from where the report expects it.";
    this.player = new Player((time) => this.showTime(time), () => ($("status").textContent = unplayable));
    $("play").onclick = () => this.toggle();
    $("earlier").onclick = () => this.turn(-1);
    $("later").onclick = () => this.turn(1);
    $("next-doubt").onclick = () => this.nextDoubt();
    $("zoom").oninput = () => this.zoom();
    $("find").onkeydown = ({ key, target }) => key === "Enter" && this.find(target.value.trim().toLowerCase());
    $("spectrogram").onclick = ({ offsetX, target }) => {
      const { start, end } = this.passage;
      this.play(start + ((end - start) * offsetX) / target.clientWidth, end);
    };
    $("overview").onclick = ({ offsetX, target }) => {
      const time = (this.file.duration * offsetX) / target.clientWidth;
      this.show(this.passages.findLastIndex((passage) => passage.start <= time));
    };
  }

  async open(file) {
    this.player.stop();
    Object.assign(this, { file, passages: [], passage: null });
    $("name").textContent = file.name;
    $("message").textContent = file.message;
    $("facts").textContent = "";
    $("viewer").hidden = !file.tiers;
    if (!file.tiers) return;
    $("facts").textContent = [
      `Confidence ${file.confidence.toFixed(2)}`, clock(file.duration), count(file.words, "word"),
      `${file.doubtful.toLocaleString("en")} doubtful`, `${file.missing.toLocaleString("en")} missing`,
    ].join(" · ");
    const content = await unpack(file.tiers);
    if (this.file !== file) return;
    Object.assign(this, content);
    $("overview").hidden = $("paging").hidden = this.passages.length < 2;
    this.show(this.passages.reduce((worst, { doubts }, n, all) => (doubts > all[worst].doubts ? n : worst), 0));
  }

  turn(step) {
    if (this.passages[this.number + step]) this.show(this.number + step);
  }

  show(number) {
    this.player.stop();
    const passage = (this.passage = this.passages[number]);
    Object.assign(this, { number, chosen: null, buttons: new Map() });
    $("position").textContent = `${clock(passage.start)} – ${clock(passage.end)} (${number + 1} of ${this.passages.length})`;
    $("earlier").disabled = number === 0;
    $("later").disabled = number === this.passages.length - 1;
    $("status").textContent = "";
    this.drawOverview();
    this.drawTiers();
    this.drawText();
    this.zoom();
    $("scroller").scrollLeft = 0;
    this.sound = this.loadSound(passage, `clip-${this.file.rank}-${number}`);
  }

  async loadSound(passage, id) {
    $("spectrogram").width = 1;
    const buffer = await decodeClip(id);
    if (this.passage !== passage) return buffer;
    if (buffer) drawSpectrogram($("spectrogram"), buffer.getChannelData(0), passage.end - passage.start);
    else $("status").textContent ||= "The page holds only the worst passages' sound. This one plays from the recording.";
    $("spectrogram").hidden = $("labels").firstChild.hidden = !buffer;
    return buffer;
  }

  drawOverview() {
    const canvas = $("overview"), context = canvas.getContext("2d");
    canvas.width = canvas.clientWidth || 1;
    const paint = ({ start, end }, colour, top, height) => {
      const scale = canvas.width / this.file.duration;
      context.fillStyle = colour;
      context.fillRect(Math.floor(start * scale), top, Math.max(Math.ceil((end - start) * scale), 2), height);
    };
    paint({ start: 0, end: this.file.duration }, "#e8f0fa", 0, 16);
    for (const passage of this.passages.filter(({ doubts }) => doubts)) {
      paint(passage, `rgb(224 138 46 / ${Math.min(0.2 + (2 * passage.doubts) / (passage.words.length + 1), 1)})`, 0, 16);
    }
    paint(this.passage, "#33557a", 17, 5);
  }

  drawTiers() {
    const { start, end, words, gaps } = this.passage, rows = [];
    this.speakers.forEach((speaker, index) => {
      const prefix = this.speakers.length > 1 && speaker !== null ? `${speaker} - ` : "";
      const timed = words.filter((word) => word.speaker === speaker && word.start !== null);
      const unheard = gaps.filter((gap) => (this.speakers.includes(gap[2]) ? gap[2] === speaker : index === 0));
      if (this.speakers.length > 2 && !timed.length && !unheard.length) return;
      rows.push([`${prefix}words`, [...unheard.map((gap) => this.gapButton(gap)), ...timed.map((word) => this.wordButton(word))]]);
      rows.push([`${prefix}phones`, timed.flatMap((word) => this.phoneButtons(word))]);
    });
    const ticks = [];
    for (let time = Math.ceil(start); time < end; time++) ticks.push(this.place(element("span", "tick", clock(time)), time, time + 1));
    rows.push(["", ticks]);
    $("labels").replaceChildren(element("div", "", "8 kHz"), ...rows.map(([label]) => element("div", "", label)));
    $("tiers").replaceChildren(...rows.map(() => element("div", "tier", "")));
    rows.forEach(([, children], row) => $("tiers").children[row].append(...children));
  }

  place(node, from, to) {
    const { start, end } = this.passage, [left, right] = [Math.max(from, start), Math.min(to, end)];
    node.style.left = `${(100 * (left - start)) / (end - start)}%`;
    node.style.width = `${(100 * (right - left)) / (end - start)}%`;
    return node;
  }

  gapButton([from, to]) {
    const onclick = () => this.play(Math.max(from, this.passage.start), Math.min(to, this.passage.end));
    return this.place(element("button", "untranscribed", "untranscribed", { onclick }), from, to);
  }

  wordButton(word, inText = false) {
    const properties = { title: describe(word), onclick: () => this.choose(word, true) };
    const button = element("button", `word ${classOf(word)}`, word.text, properties);
    this.buttons.set(word, [...(this.buttons.get(word) ?? []), button]);
    return inText ? button : this.place(button, word.start, word.end);
  }

  phoneButtons(word) {
    const edges = [0, ...word.phones.map(([, end]) => end)].map((milliseconds) => word.start + milliseconds / 1000);
    return word.phones.map(([name], n) => {
      const title = `${name}: ${Math.round(1000 * (edges[n + 1] - edges[n]))} ms`;
      const button = element("button", "phone", "", { title, onclick: () => this.play(edges[n], edges[n + 1]) });
      button.append(element("span", "", name));
      return this.place(button, edges[n], edges[n + 1]);
    });
  }

  drawText() {
    const paragraphs = this.speakers.map((speaker) => {
      const words = this.passage.words.filter((word) => word.speaker === speaker), paragraph = element("p", "", "");
      if (words.length && speaker !== null && this.speakers.length > 1) paragraph.append(element("b", "", `${speaker}: `));
      for (const word of words) paragraph.append(this.wordButton(word, true), " ");
      return paragraph;
    });
    $("text").replaceChildren(...paragraphs);
  }

  zoom() {
    const pixels = (this.passage.end - this.passage.start) * $("zoom").value;
    $("timeline").style.width = `max(100%, ${pixels}px)`;
  }

  choose(word, play) {
    for (const button of this.buttons.get(this.chosen) ?? []) button.classList.remove("chosen");
    for (const button of this.buttons.get(word)) button.classList.add("chosen");
    this.chosen = word;
    $("status").textContent = describe(word);
    if (word.start === null) return;
    this.reveal(word.start);
    if (play) this.play(word.start, word.end);
  }

  // Chooses the next word that passes a test, going round from the one that is chosen.
  seek(test, otherwise) {
    const words = this.passages.flatMap((passage, number) => passage.words.map((word) => ({ word, number })));
    const chosen = words.findIndex(({ word }) => word === this.chosen);
    const from = chosen < 0 ? words.findIndex(({ number }) => number >= this.number) : chosen + 1;
    const found = [...words.slice(from), ...words.slice(0, from)].find(({ word }) => test(word));
    if (!found) return ($("status").textContent = otherwise);
    if (found.number !== this.number) this.show(found.number);
    this.choose(found.word, false);
  }

  nextDoubt() {
    this.seek(isDoubt, "No word of this file is doubtful or missing.");
  }

  find(text) {
    this.seek((word) => word.text.toLowerCase().includes(text), `No word holds “${text}”.`);
  }

  toggle() {
    if (this.player.playing) this.player.stop();
    else if (this.passage) this.play(this.chosen?.start ?? this.passage.start, this.passage.end);
  }

  async play(start, end) {
    const { passage, file } = this, buffer = await this.sound;
    if (this.passage === passage) this.player.play(start, end, { buffer, offset: passage.start, link: file.link ?? "" });
  }

  showTime(time) {
    $("play").textContent = time === null ? "▶ Play" : "■ Stop";
    $("cursor").hidden = time === null;
    if (time !== null) $("cursor").style.left = `${this.reveal(time)}px`;
  }

  // Scrolls a time into view, and returns its place on the timeline.
  reveal(time) {
    const { start, end } = this.passage, { scrollLeft, clientWidth } = $("scroller");
    const x = ($("timeline").clientWidth * (time - start)) / (end - start);
    if (x < scrollLeft || x > scrollLeft + clientWidth - 40) $("scroller").scrollLeft = x - clientWidth / 5;
    return x;
  }
}
