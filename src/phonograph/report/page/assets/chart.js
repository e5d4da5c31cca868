// Drawing one view: its spectrograms, its tiers and its text.

/** @param {Item} item */
function describe(item) {
  if (item.end === null) {
    return `${item.text}: ${item.status === "note" ? "a note" : `not found in the audio; it belongs at ${item.start.toFixed(2)} s`}`;
  }
  const confidence = item.confidence === null ? "" : `, confidence ${item.confidence.toFixed(2)}`;
  const phones = item.phones.length ? `, ${item.phones.map(({ text }) => text).join(" ")}` : "";
  return `${item.text}: ${item.start.toFixed(3)} to ${item.end.toFixed(3)} s${confidence}${phones}`;
}

/** @param {Phone} phone */
function describePhone({ text, start, end }) {
  return `${text}: ${start.toFixed(3)} to ${end.toFixed(3)} s, ${Math.round(1000 * (end - start))} ms`;
}

/** @param {Item} item */
function classOf({ status, isDoubt, guessed }) {
  if (status === "sound") return isDoubt ? "untranscribed" : "sound";
  return ["word", status, isDoubt && status === "aligned" && "doubtful", guessed && "guessed"].filter(Boolean).join(" ");
}

class Chart {
  /** @type {Map<Item, HTMLElement[]>} */
  buttons = new Map();

  /** @param {Content} content @param {View} view @param {(item: Item, phone?: Phone) => void} onClick */
  constructor(content, view, onClick) {
    this.content = content;
    this.view = view;
    this.onClick = onClick;
    this.drawTiers();
    this.drawText();
    this.drawSpectrograms([], () => {});
    this.zoom();
    $("scroller").scrollLeft = 0;
    $("spot").hidden = true;
  }

  /** @param {AudioBuffer[]} buffers One for each microphone. @param {(time: number, microphone: number) => void} onClick */
  drawSpectrograms(buffers, onClick) {
    const { start, end } = this.view;
    $("spectrograms").style.setProperty("--height", buffers.length > 1 ? "150px" : "220px");
    $("scales").style.setProperty("--height", buffers.length > 1 ? "150px" : "220px");
    $("spectrograms").replaceChildren(...buffers.map((buffer, microphone) => {
      const canvas = element("canvas", "spectrogram");
      canvas.onclick = ({ offsetX }) => onClick(start + ((end - start) * offsetX) / canvas.clientWidth, microphone);
      drawSpectrogram(canvas, buffer.getChannelData(0), end - start);
      return canvas;
    }));
    $("scales").replaceChildren(...buffers.map((_, microphone) => {
      const channel = this.content.channels[microphone];
      const scale = element("div", "scale");
      scale.append(...[8, 6, 4, 2].map((kilohertz) => element("div", "", `${kilohertz} kHz`)));
      if (channel !== null) scale.children[0].prepend(element("b", "", `channel ${channel} `));
      return scale;
    }));
  }

  drawTiers() {
    const { start, end, words, sounds } = this.view;
    const { speakers } = this.content;
    /** @type {[string, HTMLElement[]][]} */
    const rows = [];
    speakers.forEach((speaker, index) => {
      const prefix = speakers.length > 1 && speaker !== null ? `${speaker} - ` : "";
      const timed = words.filter((word) => word.speaker === speaker && word.end !== null);
      const own = sounds.filter((sound) => (speakers.includes(sound.speaker) ? sound.speaker === speaker : index === 0));
      if (speakers.length > 2 && !timed.length && !own.length) return;
      rows.push([`${prefix}words`, [...own, ...timed].map((item) => this.place(this.button(item), item.start, item.end ?? 0))]);
      rows.push([`${prefix}phones`, timed.flatMap((word) => word.phones.map((phone) => this.phoneButton(word, phone)))]);
    });
    const ticks = [];
    for (let time = Math.ceil(start); time < end; time++) ticks.push(this.place(element("span", "tick", clock(time)), time, time + 1));
    rows.push(["", ticks]);
    $("labels").replaceChildren(...rows.map(([label]) => element("div", "", label)));
    $("tiers").replaceChildren(...rows.map(() => element("div", "tier")));
    rows.forEach(([, children], row) => $("tiers").children[row].append(...children));
  }

  // A paragraph for each turn, in the order spoken.
  drawText() {
    /** @type {HTMLElement[]} */
    const turns = [];
    this.view.words.forEach((word, n, words) => {
      if (n === 0 || word.speaker !== words[n - 1].speaker) {
        turns.push(element("p", "", "", { dir: "auto" }));
        if (word.speaker !== null && this.content.speakers.length > 1) turns.at(-1)?.append(element("b", "", `${word.speaker}: `));
      }
      turns.at(-1)?.append(this.button(word), " ");
    });
    $("text").replaceChildren(...turns);
  }

  /** @param {Item} item */
  button(item) {
    const button = element("button", classOf(item), item.text, { title: describe(item), onclick: () => this.onClick(item) });
    this.buttons.set(item, [...(this.buttons.get(item) ?? []), button]);
    return button;
  }

  /** @param {Item} word @param {Phone} phone */
  phoneButton(word, phone) {
    const button = element("button", "phone", "", { title: describePhone(phone), onclick: () => this.onClick(word, phone) });
    button.append(element("span", "", phone.text));
    return this.place(button, phone.start, phone.end);
  }

  /** @param {HTMLElement} node @param {number} from @param {number} to */
  place(node, from, to) {
    node.style.left = `${100 * this.share(from)}%`;
    node.style.width = `${100 * (this.share(to) - this.share(from))}%`;
    return node;
  }

  /** Returns how far into the view a time lies, from 0 to 1. @param {number} time */
  share(time) {
    const { start, end } = this.view;
    return Math.min(Math.max((time - start) / (end - start), 0), 1) || 0;
  }

  /** Outlines an item, or none, and marks its time if it has no button on the timeline.
   * @param {Item | null} item @param {number} time */
  mark(item, time) {
    for (const [other, buttons] of this.buttons) buttons.forEach((button) => button.classList.toggle("chosen", other === item));
    $("spot").hidden = (item?.end ?? null) !== null;
    $("spot").style.left = `${100 * this.share(time)}%`;
    this.reveal(time);
  }

  /** Applies the zoom, keeping a time in the middle: by default the one that is there now. @param {number | null} time */
  zoom(time = null) {
    const scroller = $("scroller"), timeline = $("timeline");
    const middle = time === null ? (scroller.scrollLeft + scroller.clientWidth / 2) / timeline.clientWidth : this.share(time);
    timeline.style.width = `max(100%, ${(this.view.end - this.view.start) * Number(control("zoom").value)}px)`;
    scroller.scrollLeft = middle * timeline.clientWidth - scroller.clientWidth / 2;
  }

  /** Scrolls a time into view. @param {number} time */
  reveal(time) {
    const { scrollLeft, clientWidth } = $("scroller");
    const x = $("timeline").clientWidth * this.share(time);
    if (x < scrollLeft || x > scrollLeft + clientWidth - 40) $("scroller").scrollLeft = x - clientWidth / 5;
  }
}

/** Draws the whole recording as a strip, with its doubts and the view that is shown.
 * @param {Content} content @param {View} shown @param {number} duration */
function drawOverview(content, shown, duration) {
  const canvas = /** @type {HTMLCanvasElement} */ ($("overview"));
  const context = canvas.getContext("2d"), style = getComputedStyle(canvas);
  canvas.width = canvas.clientWidth || 1;
  /** @type {(stretch: {start: number, end: number | null}, colour: string, top: number, height: number) => void} */
  const paint = ({ start, end }, colour, top, height) => {
    if (!context) return;
    const scale = canvas.width / duration;
    context.fillStyle = style.getPropertyValue(colour);
    context.fillRect(Math.floor(start * scale), top, Math.max(Math.ceil(((end ?? start) - start) * scale), 2), height);
  };
  for (const view of content.views) paint(view, "--plain", 0, 16);
  for (const doubt of content.doubts) paint(doubt, "--warn", 0, 16);
  paint(shown, "--blue", 17, 5);
}
