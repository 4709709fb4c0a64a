// Makes the tables sortable and filterable. The page is complete without it.
"use strict";

const fewestRowsToFilter = 6;
const longestUnwrappedText = 60;

// Cells without a number, such as failed ones, stay last in either direction.
function compareCells(a, b, direction) {
    const [x, y] = [a.dataset.value, b.dataset.value];
    if (x !== undefined && y !== undefined) return direction * (x - y);
    if (x !== undefined || y !== undefined) return x === undefined ? 1 : -1;
    return direction * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
}

function sortBy(table, heading) {
    const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    const column = heading.cellIndex;
    const body = table.tBodies[0];
    body.append(...[...body.rows].sort((a, b) => compareCells(a.cells[column], b.cells[column], direction)));
}

function makeSortable(table) {
    for (const heading of table.tHead.rows[0].cells) {
        const button = document.createElement("button");
        button.append(...heading.childNodes);
        button.addEventListener("click", () => sortBy(table, heading));
        heading.append(button);
    }
}

// A row stays if it holds every word typed.
function makeFilterable(table) {
    const input = document.createElement("input");
    input.type = "search";
    input.placeholder = "Filter rows";
    input.setAttribute("aria-label", input.placeholder);
    input.addEventListener("input", () => {
        const words = input.value.toLowerCase().split(/\s+/);
        for (const row of table.tBodies[0].rows) {
            const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
            row.hidden = !words.every((word) => text.includes(word));
        }
    });
    table.parentElement.before(input);
}

for (const table of document.querySelectorAll("table")) {
    makeSortable(table);
    if (table.tBodies[0].rows.length >= fewestRowsToFilter) makeFilterable(table);
}
for (const cell of document.querySelectorAll("td")) {
    if (!cell.firstElementChild && cell.textContent.length > longestUnwrappedText) cell.classList.add("prose");
}
