// Makes the tables sortable and filterable, and their commands easy to copy. The page is complete
// without it.
"use strict";

const fewestRowsToFilter = 8;
const mostChoices = 60;
const longestUnwrappedText = 60;
const measurement = /\d(x| ?[µnm]?s)\b/;

/** @type {(tag: string, properties?: object, ...children: (Node|string)[]) => HTMLElement} */
function make(tag, properties = {}, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
}

/** Leaves the text selected if the browser withholds the clipboard.
 * @type {(code: HTMLElement, button: HTMLElement) => Promise<void>} */
async function copy(code, button) {
    getSelection().selectAllChildren(code);
    try {
        await navigator.clipboard.writeText(code.textContent);
        button.textContent = "Copied";
    } catch {
        button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
}

/** Cells without a number, such as failed ones, stay last in either direction.
 * @type {(a: HTMLElement, b: HTMLElement, direction: number) => number} */
function compareCells(a, b, direction) {
    const [x, y] = [a.dataset.value, b.dataset.value];
    if (x !== undefined && y !== undefined) return direction * (x - y);
    if (x !== undefined || y !== undefined) return x === undefined ? 1 : -1;
    return direction * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
}

/** @type {(table: HTMLTableElement, heading: HTMLTableCellElement) => void} */
function sortBy(table, heading) {
    const direction = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = direction > 0 ? "ascending" : "descending";
    const column = heading.cellIndex;
    const body = table.tBodies[0];
    body.append(...[...body.rows].sort((a, b) => compareCells(a.cells[column], b.cells[column], direction)));
    table.parentElement.scrollTop = 0;
    table.parentElement.scrollIntoView({ block: "nearest" });
}

/** @type {(table: HTMLTableElement) => void} */
function makeSortable(table) {
    for (const heading of table.tHead.rows[0].cells) {
        heading.append(make("button", { className: "sort", ariaLabel: `Sort by ${heading.textContent}` }));
        heading.addEventListener("click", (event) => event.target.matches(".term") || sortBy(table, heading));
    }
}

/** A menu for each column that says which cell a row is about. These come before the measurements.
 * @type {(table: HTMLTableElement) => {heading: HTMLTableCellElement, values: string[], menu: HTMLElement}[]} */
function columnMenus(table) {
    const rows = [...table.tBodies[0].rows];
    const menus = [];
    for (const heading of table.tHead.rows[0].cells) {
        const cells = rows.map((row) => row.cells[heading.cellIndex]).sort((a, b) => compareCells(a, b, 1));
        const values = [...new Set(cells.map((cell) => cell.textContent))].filter(Boolean);
        if (!/^(Task|Threshold)/.test(heading.textContent) && cells.some((cell) => cell.dataset.value && measurement.test(cell.textContent))) break;
        if (values.length < 2 || values.length > mostChoices || values.length === rows.length) continue;
        const options = values.map((value) => make("option", { value }, value));
        menus.push({ heading, values, menu: make("select", {}, make("option", { value: "" }, "All"), ...options) });
    }
    return menus;
}

/** A word that is some column's whole value must be one in the row too, so that "sum" does not find
 * sum-futures, nor "4" 1,024. Any other word may stand anywhere in it.
 * @type {(table: HTMLTableElement) => void} */
function makeFilterable(table) {
    const rows = [...table.tBodies[0].rows];
    const menus = columnMenus(table);
    const search = make("input", { type: "search", placeholder: "Any words" });
    const count = make("output");
    const bare = (text) => text.toLowerCase().replace(/[,*]| with .*/g, "");
    const textAt = (row, { heading }) => row.cells[heading.cellIndex].textContent;
    const testFor = (word) => {
        const columns = menus.filter(({ values }) => values.some((value) => bare(value) === word));
        if (columns.length > 0) return (row) => columns.some((column) => bare(textAt(row, column)) === word);
        return (row) => [...row.cells].some((cell) => !cell.hidden && bare(cell.textContent).includes(word));
    };
    const update = () => {
        const tests = bare(search.value).split(/\s+/).filter(Boolean).map(testFor);
        for (const column of menus)
            if (column.menu.value) tests.push((row) => textAt(row, column) === column.menu.value);
        for (const row of rows) row.hidden = !tests.every((test) => test(row));
        const shown = rows.filter((row) => !row.hidden).length;
        count.value = shown === rows.length ? `${shown} rows` : `${shown} of ${rows.length} rows`;
        table.parentElement.scrollTop = 0;
    };
    const labels = menus.map(({ heading, menu }) => make("label", {}, heading.textContent, menu));
    const bar = make("div", { className: "filters" }, ...labels, make("label", {}, "Search", search), count);
    bar.addEventListener("input", update);
    table.parentElement.before(bar);
    count.value = `${rows.length} rows`;
}

/** The commands are too long for a column. A button that stays in view copies each, and shows it.
 * @type {(table: HTMLTableElement) => void} */
function bringCommandsForward(table) {
    const commands = table.querySelectorAll("td > code");
    if (commands.length < table.tBodies[0].rows.length) return;
    const column = commands[0].parentElement.cellIndex;
    const shown = make("code");
    table.parentElement.after(make("p", { className: "copied", ariaLive: "polite" }, shown));
    for (const row of table.rows) {
        const command = row.cells[column];
        command.hidden = true;
        if (command.matches("th")) {
            row.prepend(make("th", { className: "action", scope: "col" }, "Rerun"));
            continue;
        }
        const button = make("button", { className: "copy", title: command.textContent }, "Copy");
        button.addEventListener("click", () => {
            shown.textContent = command.textContent;
            copy(shown, button);
        });
        row.prepend(make("td", { className: "action" }, button));
    }
}

for (const cell of document.querySelectorAll("td")) {
    if (cell.textContent.length > longestUnwrappedText) cell.classList.add("prose");
}
for (const table of document.querySelectorAll("section:not(#answer) table")) {
    const rows = table.tBodies[0].rows.length;
    if (rows >= fewestRowsToFilter) makeFilterable(table);
    if (rows > 1) makeSortable(table);
    bringCommandsForward(table);
}
