// Appended to a report page by ci/page, which reads the outcome off the root element.
"use strict";

const failures = [];

function expect(condition, what) {
    if (!condition) failures.push(what);
}

function brightness(colour) {
    return colour.match(/\d+/g).slice(0, 3).reduce((sum, part) => sum + Number(part), 0) / 765;
}

function checkLayout() {
    const titles = [...document.querySelectorAll("h2")].map((title) => title.textContent);
    expect(titles[0] === "Answer", "the answer comes first");
    expect(document.images.length > 0, "there are charts");
    expect([...document.images].every((image) => image.naturalWidth > 0), "every chart loads");
    expect(performance.getEntriesByType("resource").length === 0, "nothing is fetched");

    const style = getComputedStyle(document.body);
    const [page, ink] = [brightness(style.backgroundColor), brightness(style.color)];
    expect((location.hash === "#dark" ? ink - page : page - ink) > 0.6, "it follows the colour scheme");

    for (const width of [340, 1300]) {
        document.documentElement.style.width = `${width}px`;
        expect(document.body.scrollWidth <= width, `it fits ${width} pixels`);
    }
}

function checkSorting(table) {
    const heading = [...table.tHead.rows[0].cells].find((cell) => cell.textContent === "Time");
    const times = () => [...table.tBodies[0].rows]
        .map((row) => Number(row.cells[heading.cellIndex].dataset.value))
        .filter((time) => !Number.isNaN(time));
    const ascending = times().sort((a, b) => a - b);
    heading.querySelector("button").click();
    expect(String(times()) === String(ascending), "a click sorts by value");
    heading.querySelector("button").click();
    expect(String(times()) === String(ascending.reverse()), "a second click reverses the order");
}

function checkFiltering(table) {
    const input = table.parentElement.previousElementSibling;
    const shownFor = (text) => {
        input.value = text;
        input.dispatchEvent(new Event("input"));
        return [...table.tBodies[0].rows].filter((row) => row.offsetHeight > 0);
    };
    const central = shownFor("CENTRAL forkwise");
    expect(central.length > 0, "a filter keeps matching rows");
    expect(central.every((row) => row.textContent.includes("central")), "a filter hides the rest");
    expect(shownFor("").length === table.tBodies[0].rows.length, "an empty filter shows all");
}

addEventListener("load", () => {
    const everyCell = [...document.querySelectorAll("table")]
        .find((table) => table.tHead.textContent.endsWith("Command"));
    checkLayout();
    checkSorting(everyCell);
    checkFiltering(everyCell);
    document.documentElement.dataset.outcome =
        failures.length === 0 ? "passed" : `failed: ${failures.join("; ")}`;
});
