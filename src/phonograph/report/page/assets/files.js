// The list of files, the worst first. Only a page of it is ever in the document.

const PAGE_FILES = 100;

class Files {
  page = 0;
  /** Each file's words as they are searched, once a search has needed them. @type {Promise<string[]> | null} */
  keys = null;

  /** @param {FileRow[]} files @param {string} texts @param {Viewer} viewer */
  constructor(files, texts, viewer) {
    this.files = this.shown = files;
    this.texts = texts;
    this.viewer = viewer;
    $("search").oninput = () => this.search();
    onEnter("search", () => this.search().then(() => this.open(0)));
    $("earlier-files").onclick = () => this.draw(this.page - 1);
    $("later-files").onclick = () => this.draw(this.page + 1);
    this.draw(0);
  }

  // Keeps the files whose name, message or words hold what was typed.
  async search() {
    const keys = await (this.keys ??= inflate(this.texts).then((texts) => texts.map(searchKey)));
    const text = control("search").value.trim().toLowerCase(), phrase = searchKey(text).trim();
    /** @param {FileRow} file */
    const labelOf = (file) => `${file.name} ${file.message} ${file.tiers ? "" : "failed"} ${file.corrected ? "corrected" : ""}`;
    this.shown = this.files.filter((file) => labelOf(file).toLowerCase().includes(text) || (phrase && keys[file.rank].includes(phrase)));
    this.draw(0);
  }

  /** @param {number} index Among the files that are shown. @param {number} time */
  open(index, time = NaN) {
    if (!this.shown[index]) return;
    this.viewer.open(this.shown[index], { time, phrase: control("search").value.trim() });
    if (Math.floor(index / PAGE_FILES) !== this.page) this.draw(Math.floor(index / PAGE_FILES));
    [...$("files").children].forEach((row, n) => row.setAttribute("aria-current", String(n === index % PAGE_FILES)));
    $("files").children[index % PAGE_FILES].scrollIntoView({ block: "nearest" });
  }

  // Opens the file and time of the page's address, or else the worst file that has words.
  openAddress() {
    const fields = new URLSearchParams(location.hash.slice(1));
    const named = this.files.findIndex(({ name }) => name === fields.get("file"));
    control("search").value = "";
    this.shown = this.files;
    this.draw(0);
    if (named >= 0) this.open(named, parseTime(fields.get("t") ?? ""));
    else this.open(Math.max(this.files.findIndex(({ tiers }) => tiers), 0));
  }

  /** @param {number} step */
  turn(step) {
    this.open(this.shown.findIndex((file) => file === this.viewer.file) + step);
  }

  /** @param {number} page */
  draw(page) {
    const first = page * PAGE_FILES, files = this.shown.slice(first, first + PAGE_FILES);
    this.page = page;
    $("files").replaceChildren(...files.map((file, n) => this.row(file, first + n)));
    $("files").scrollTop = 0;
    $("range").textContent = files.length ? `${first + 1}–${first + files.length} of ${count(this.shown.length, "file")}` : "No file";
    control("earlier-files").disabled = page === 0;
    control("later-files").disabled = first + PAGE_FILES >= this.shown.length;
  }

  /** @param {FileRow} file @param {number} index */
  row(file, index) {
    const row = element("button", "file", "", { onclick: () => this.open(index) });
    const kind = !file.tiers ? "failed" : file.hasDoubts ? "doubtful" : "";
    const score = !file.tiers ? "failed" : file.confidence?.toFixed(2) ?? "–";
    row.append(element("span", `score ${kind}`, score), element("span", "file-name", file.name));
    const remark = [file.corrected && "Corrected.", file.message].filter(Boolean).join(" ");
    if (remark) row.append(element("small", "", remark));
    return row;
  }
}

/** @param {{totals: Record<string, number>, seconds: number, files: FileRow[], texts: string}} data */
function start({ totals: { files = 0, doubtful = 0, missing = 0, failed = 0 }, seconds, files: rows, texts }) {
  const listed = rows.length < files ? ` The worst ${rows.length.toLocaleString("en")} are listed.` : "";
  $("totals").textContent = `${count(files, "file")}, ${clock(seconds)} of audio: ${doubtful.toLocaleString("en")} with doubts, `
    + `${failed.toLocaleString("en")} failed, ${count(missing, "word")} missing.${listed}`;
  const viewer = new Viewer();
  const list = new Files(rows.map((row, rank) => ({ ...row, rank })), texts, viewer);
  list.openAddress();
  window.onhashchange = () => list.openAddress();
  /** @type {Record<string, () => void>} */
  const keys = {
    " ": () => viewer.toggle(),
    n: () => viewer.stepDoubts(1),
    p: () => viewer.stepDoubts(-1),
    f: () => viewer.findNext(),
    arrowleft: () => viewer.turn(-1),
    arrowright: () => viewer.turn(1),
    arrowup: () => list.turn(-1),
    arrowdown: () => list.turn(1),
  };
  document.onkeydown = (event) => {
    const key = event.key.toLowerCase(), field = event.target instanceof HTMLInputElement ? event.target.type : null;
    // A slider that was reached by the keyboard keeps its arrows, and a field keeps every key.
    const isTaken = field === "range" ? key.startsWith("arrow") : field !== null;
    if (!keys[key] || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[key]();
  };
}

start(JSON.parse($("data").textContent ?? ""));
