// The list of files, the worst first. Only a page of it is ever in the document.

const PAGE = 100;

class Files {
  constructor(files, viewer) {
    Object.assign(this, { viewer, shown: files, page: 0 });
    $("search").oninput = ({ target }) => {
      const text = target.value.trim().toLowerCase();
      this.shown = files.filter((file) => `${file.name} ${file.message} ${file.tiers ? "" : "failed"}`.toLowerCase().includes(text));
      this.draw(0);
    };
    $("earlier-files").onclick = () => this.draw(this.page - 1);
    $("later-files").onclick = () => this.draw(this.page + 1);
  }

  open(index) {
    if (!this.shown[index]) return;
    this.viewer.open(this.shown[index]);
    if (Math.floor(index / PAGE) !== this.page) this.draw(Math.floor(index / PAGE));
    [...$("files").children].forEach((row, n) => row.setAttribute("aria-current", n === index % PAGE));
    $("files").children[index % PAGE].scrollIntoView({ block: "nearest" });
  }

  turn(step) {
    this.open(this.shown.indexOf(this.viewer.file) + step);
  }

  draw(page) {
    const first = page * PAGE, files = this.shown.slice(first, first + PAGE);
    this.page = page;
    $("files").replaceChildren(...files.map((file, n) => this.row(file, first + n)));
    $("files").scrollTop = 0;
    $("range").textContent = files.length ? `${first + 1}–${first + files.length} of ${count(this.shown.length, "file")}` : "No file";
    $("earlier-files").disabled = page === 0;
    $("later-files").disabled = first + PAGE >= this.shown.length;
  }

  row(file, index) {
    const row = element("button", "file", "", { title: file.name, onclick: () => this.open(index) });
    const kind = !file.tiers ? "failed" : file.confidence < 0.5 ? "doubtful" : "";
    row.append(element("span", `score ${kind}`, file.tiers ? file.confidence.toFixed(2) : "failed"), element("span", "", file.name));
    if (file.message) row.append(element("small", "", file.message));
    return row;
  }
}

function start({ totals: { files = 0, doubtful = 0, missing = 0, failed = 0 }, seconds, files: rows }) {
  const listed = rows.length < files ? ` The worst ${rows.length.toLocaleString("en")} are listed.` : "";
  $("totals").textContent = `${count(files, "file")}, ${clock(seconds)} of audio: ${doubtful.toLocaleString("en")} doubtful, `
    + `${failed.toLocaleString("en")} failed, ${count(missing, "word")} missing.${listed}`;
  const viewer = new Viewer(), list = new Files(rows.map((row, rank) => ({ ...row, rank })), viewer);
  list.draw(0);
  list.open(Math.max(rows.findIndex((row) => row.tiers), 0));
  const keys = {
    " ": () => viewer.toggle(),
    n: () => viewer.nextDoubt(),
    ArrowLeft: () => viewer.turn(-1),
    ArrowRight: () => viewer.turn(1),
    ArrowUp: () => list.turn(-1),
    ArrowDown: () => list.turn(1),
  };
  document.onkeydown = (event) => {
    if (!keys[event.key] || event.target.matches("input") || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  };
}

start(JSON.parse($("data").textContent));
