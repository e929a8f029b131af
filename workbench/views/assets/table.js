// A sortable table of trials, for the notebook and the report. Values only ever become text nodes.
const PAGE_ROWS = 12;

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// Numbers, then words, then blanks, whichever way the column is sorted.
function compare(a, b, direction) {
  const kind = (value) => (value === null ? 2 : typeof value === "number" ? 0 : 1);
  return kind(a) - kind(b) || direction * (a < b ? -1 : a > b ? 1 : 0);
}

function spell(value, decimals) {
  if (value === null) return "";
  if (decimals === null) return String(value);
  return value.toLocaleString("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
}

// Returns the function that shows new data. The order and the page outlast it.
function trialTable(host, onPick) {
  host.classList.add("wb", "mathjax_ignore");
  let [data, column, direction, page] = [null, 2, 1, 0];

  function draw() {
    const { columns, rows, reasons, can_win } = data;
    column = Math.min(column, columns.length - 1);
    // By time or speed-up, trials that cannot win come after those that can.
    const losing = (row) => (column === 2 || column === 3) && !can_win[row[0]];
    const sorted = [...rows].sort((a, b) => losing(a) - losing(b) || compare(a[column], b[column], direction));
    const pages = Math.max(1, Math.ceil(rows.length / PAGE_ROWS));
    page = Math.min(page, pages - 1);
    const scrolled = host.firstChild?.scrollLeft ?? 0;
    host.replaceChildren();
    const frame = add(host, "div", { className: "wb-scroll" });
    const table = add(frame, "table", { className: "wb-table wb-trials" });
    const head = add(table, "tr");
    columns.forEach(({ title }, index) => {
      const arrow = index !== column ? "" : direction > 0 ? " ▲" : " ▼";
      add(add(head, "th"), "button", { textContent: title + arrow }).onclick = () => {
        [column, direction, page] = [index, index === column ? -direction : 1, 0];
        draw();
      };
    });
    for (const row of sorted.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS)) {
      const line = add(table, "tr", { title: reasons[row[0]], className: can_win[row[0]] ? "" : "wb-lost" });
      row.forEach((value, index) => add(line, index ? "td" : "th", { textContent: spell(value, columns[index].decimals) }));
      if (!onPick) continue;
      line.tabIndex = 0;
      line.onclick = () => onPick(row[0]);
      line.onkeydown = (event) => event.key === "Enter" && onPick(row[0]);
    }
    frame.scrollLeft = scrolled;
    const pager = add(host, "div", { className: "wb-pager" });
    add(pager, "span", { className: "wb-dim", textContent: `${spell(rows.length, 0)} trials, page ${page + 1} of ${pages}` });
    for (const [textContent, target] of [["‹ Previous", page - 1], ["Next ›", page + 1]]) {
      add(pager, "button", { textContent, disabled: target < 0 || target >= pages }).onclick = () => {
        page = target;
        draw();
      };
    }
  }

  return (fresh) => {
    data = fresh;
    draw();
  };
}
