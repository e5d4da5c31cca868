// One file, a view at a time: moving through it, and hearing it.

const CONTEXT_SECONDS = 1; // That are played on either side of a word that was not heard.

class Viewer {
  /** @type {FileRow | null} */
  file = null;
  /** @type {Chart | null} */
  chart = null;
  /** @type {Item | null} */
  chosen = null;
  /** The time of the chosen item, or the one that was asked for. @type {number | null} */
  time = null;
  /** @type {Promise<AudioBuffer[]>} */
  clips = Promise.resolve([]);
  /** The recording itself, once a view without a clip has needed it. @type {Promise<HTMLAudioElement | null> | null} */
  recording = null;
  player = new Player((time) => this.showProgress(time));

  constructor() {
    $("play").onclick = () => this.toggle();
    $("earlier").onclick = () => this.turn(-1);
    $("later").onclick = () => this.turn(1);
    $("previous-doubt").onclick = () => this.stepDoubts(-1);
    $("next-doubt").onclick = () => this.stepDoubts(1);
    $("zoom").oninput = () => this.chart?.zoom(this.time);
    $("zoom").onpointerup = () => setTimeout(() => $("zoom").blur());
    onEnter("find", () => this.findNext());
    onEnter("go", (text) => (Number.isNaN(parseTime(text)) ? say(`“${text}” is no time. Give one such as 1:23.5.`) : this.goTo(parseTime(text))));
    $("overview").onclick = ({ offsetX }) => this.goTo(((this.file?.duration ?? 0) * offsetX) / $("overview").clientWidth);
    $("recording").onchange = () => {
      const [picked] = control("recording").files ?? [];
      if (picked) this.recording = openRecording(URL.createObjectURL(picked));
      if (this.chart) this.clips = this.loadSound(this.chart);
    };
  }

  /** Shows a file: at a time, at a phrase, or else at its first doubt.
   * @param {FileRow} file @param {{time?: number, phrase?: string}} place */
  async open(file, { time = NaN, phrase = "" } = {}) {
    this.player.stop();
    Object.assign(this, { file, chart: null, recording: null });
    $("name").textContent = file.name;
    $("corrected").hidden = !file.corrected;
    $("message").textContent = file.message;
    $("facts").textContent = file.tiers ? factsOf(file) : "";
    $("viewer").hidden = !file.tiers;
    setAddress(file.name, null);
    if (!file.tiers) return;
    const content = await unpack(file);
    if (this.file !== file) return;
    $("overview").hidden = $("paging").hidden = content.views.length < 2;
    const [match] = findPhrase(content, phrase);
    this.show(content, content.views[0]);
    if (!Number.isNaN(time)) return this.goTo(time);
    if (match) control("find").value = phrase;
    const first = match ?? content.doubts[0];
    if (first) this.choose(first);
  }

  /** @param {Content} content @param {View} view */
  show(content, view) {
    const number = content.views.indexOf(view);
    this.player.stop();
    this.chart = new Chart(content, view, (item, phone) => this.hear(item, phone));
    this.chosen = this.time = null;
    $("position").textContent = `${clock(view.start)} – ${clock(view.end)} (${number + 1} of ${content.views.length})`;
    control("earlier").disabled = number === 0;
    control("later").disabled = number === content.views.length - 1;
    this.countDoubts(content);
    say("");
    drawOverview(content, view, this.file?.duration ?? 1);
    this.clips = this.loadSound(this.chart);
  }

  /** Returns the view's clips. Without any, it says whether the recording itself can be played. @param {Chart} chart */
  async loadSound(chart) {
    const id = `clip-${this.file?.rank}-${chart.content.views.indexOf(chart.view)}`;
    $("no-clip").hidden = true;
    const decoded = await Promise.all(chart.content.channels.map((_, microphone) => decodeClip(`${id}-${microphone}`)));
    const buffers = decoded.flatMap((buffer) => buffer ?? []);
    if (this.chart !== chart) return buffers;
    chart.drawSpectrograms(buffers, (time, microphone) => this.play(time, chart.view.end, microphone));
    if (buffers.length) return buffers;
    const audio = await (this.recording ??= this.file?.link ? openRecording(this.file.link) : Promise.resolve(null));
    if (this.chart !== chart) return buffers;
    $("no-clip").hidden = false;
    $("pick").hidden = audio !== null;
    $("no-clip-text").textContent = `The page does not hold the sound of this passage. ${audio
      ? "It plays from the recording." : "The recording is not where the page expects it, or this browser cannot play it."}`;
    return buffers;
  }

  /** @param {number} step */
  turn(step) {
    if (!this.chart) return;
    const { content, view } = this.chart;
    const other = content.views[content.views.indexOf(view) + step];
    if (!other) return;
    this.show(content, other);
    setAddress(this.file?.name ?? "", other.start);
  }

  /** Goes to a time, or to an item that stands there. @param {number} time @param {Item | null} item */
  goTo(time, item = null) {
    if (!this.chart) return;
    const { content, view } = this.chart;
    const wanted = content.views.findLast(({ start }) => start <= time) ?? content.views[0];
    if (wanted !== view) this.show(content, wanted);
    this.chosen = item ?? wanted.words.find(({ start, end }) => start <= time && time < (end ?? 0)) ?? null;
    this.time = Math.min(Math.max(time, wanted.start), wanted.end);
    this.chart.mark(this.chosen, this.time);
    this.countDoubts(content);
    say(this.chosen ? describe(this.chosen) : `${this.time.toFixed(2)} s`);
    setAddress(this.file?.name ?? "", this.time);
  }

  /** @param {Item} item */
  choose(item) {
    this.goTo(item.start, item);
  }

  /** Chooses and plays what was clicked. @param {Item} item @param {Phone} [phone] */
  hear(item, phone) {
    // A sound may have begun in an earlier view.
    this.goTo(item.status === "sound" ? Math.max(item.start, this.chart?.view.start ?? 0) : item.start, item);
    if (phone) say(describePhone(phone));
    const { start, end } = phone ?? item;
    if (end === null) this.play(start - CONTEXT_SECONDS, start + CONTEXT_SECONDS, item.microphone);
    else this.play(start, end, item.microphone);
  }

  /** Chooses the next or the previous of some items, going round. @param {Item[]} items @param {number} step */
  stepThrough(items, step) {
    const now = this.time ?? this.chart?.view.start ?? 0;
    const chosen = this.chosen ? items.indexOf(this.chosen) : -1;
    const later = items.filter(({ start }) => start < now).length;
    const item = items.at((chosen >= 0 ? chosen + step : later + Math.min(step, 0)) % items.length);
    if (item) this.choose(item);
    return item;
  }

  /** @param {number} step */
  stepDoubts(step) {
    if (this.chart && !this.stepThrough(this.chart.content.doubts, step)) say("This file has no doubts.");
  }

  /** @param {Content} content */
  countDoubts({ doubts }) {
    const number = this.chosen ? doubts.indexOf(this.chosen) + 1 : 0;
    $("doubts").textContent = number ? `Doubt ${number} of ${doubts.length}` : count(doubts.length, "doubt");
  }

  findNext() {
    const phrase = control("find").value.trim();
    if (!this.chart || !phrase) return;
    const matches = findPhrase(this.chart.content, phrase);
    const match = this.stepThrough(matches, 1);
    say(match ? `Match ${matches.indexOf(match) + 1} of ${matches.length}. ${describe(match)}` : `This file has no “${phrase}”.`);
  }

  toggle() {
    if (this.player.playing) this.player.stop();
    else if (this.chart) this.play(this.time ?? this.chart.view.start, this.chart.view.end, null);
  }

  /** @param {number} from @param {number} to @param {number | null} microphone Null plays all. */
  async play(from, to, microphone) {
    const { chart } = this;
    const buffers = await this.clips;
    const audio = buffers.length ? null : await this.recording;
    if (!chart || this.chart !== chart) return;
    const start = Math.max(from, chart.view.start), end = Math.min(to, chart.view.end);
    const own = buffers.filter((_, number) => microphone === null || number === microphone);
    if (own.length) this.player.playClips(own, chart.view.start, start, end);
    else if (audio) this.player.playRecording(audio, start, end);
  }

  /** @param {number | null} time */
  showProgress(time) {
    $("play").textContent = time === null ? "▶ Play" : "■ Stop";
    $("cursor").hidden = time === null;
    if (time === null || !this.chart) return;
    $("cursor").style.left = `${100 * this.chart.share(time)}%`;
    this.chart.reveal(time);
  }
}

/** @param {FileRow} file */
function factsOf({ confidence, duration, words, doubtful, missing }) {
  const facts = [clock(duration), count(words, "word")];
  if (confidence === null) return [...facts, "read from a file that holds no confidences"].join(" · ");
  const doubts = [`${doubtful.toLocaleString("en")} doubtful`, `${missing.toLocaleString("en")} missing`];
  return [`Confidence ${confidence.toFixed(2)}`, ...facts, ...doubts].join(" · ");
}

/** @param {string} text */
function say(text) {
  $("status").textContent = text;
}

/** Acts on Enter in a field, and leaves the field so that the page's keys work again.
 * @param {string} id @param {(text: string) => void} act */
function onEnter(id, act) {
  $(id).onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== "Escape") return;
    event.preventDefault();
    event.stopPropagation();
    $(id).blur();
    if (event.key === "Enter") act(control(id).value);
  };
}

/** Makes the page's address lead back to this file and time. @param {string} file @param {number | null} time */
function setAddress(file, time) {
  const fields = new URLSearchParams(time === null ? { file } : { file, t: time.toFixed(3) });
  history.replaceState(null, "", `#${fields}`);
}
