for (const head of document.querySelectorAll(".sortable th")) {
  const button = document.createElement("button");
  button.append(...head.childNodes);
  head.append(button);
  head.addEventListener("click", () => {
    const table = head.closest("table");
    const words = head.classList.contains("text");
    const before = head.getAttribute("aria-sort");
    const ascending = before ? before === "descending" : words || head.textContent === "#";
    for (const other of table.querySelectorAll("th")) other.removeAttribute("aria-sort");
    head.setAttribute("aria-sort", ascending ? "ascending" : "descending");

    const text = (row) => row.cells[head.cellIndex].textContent;
    const number = (row) => parseFloat(text(row).replaceAll(",", ""));
    const compare = (a, b) => (words ? text(a).localeCompare(text(b)) : number(a) - number(b));
    const emptyLast = (a, b) => !text(a) - !text(b);
    const rows = [...table.tBodies[0].rows];
    rows.sort((a, b) => emptyLast(a, b) || (ascending ? compare(a, b) : compare(b, a)));
    table.tBodies[0].append(...rows);
  });
}
