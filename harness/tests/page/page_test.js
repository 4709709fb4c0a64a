// A report page in real browsers. ci/page runs this, and says in the environment where things are.
"use strict";

const assert = require("node:assert/strict");
const { execSync } = require("node:child_process");
const { after, before, describe, it } = require("node:test");
const { pathToFileURL } = require("node:url");
const puppeteer = require("puppeteer-core");

const { REPORT, SCREENSHOTS, CHROMIUM, FIREFOX, RERUN_IN } = process.env;
const screens = { phone: { width: 390, height: 844 }, desktop: { width: 1400, height: 900 } };

function launch(name, scheme) {
    const choice = scheme === "dark" ? 0 : 1;
    if (name === "firefox") {
        const extraPrefsFirefox = { "layout.css.prefers-color-scheme.content-override": choice };
        return puppeteer.launch({ browser: "firefox", executablePath: FIREFOX, extraPrefsFirefox });
    }
    // Chromium's sandbox refuses to run as root, as CI containers do.
    const args = [`--blink-settings=preferredColorScheme=${choice}`, ...(process.getuid() ? [] : ["--no-sandbox"])];
    return puppeteer.launch({ executablePath: CHROMIUM, args });
}

// Runs in the page. Each chart as it is shown: its box, its background, and its texts' boxes.
function chartsAsShown() {
    return Promise.all([...document.images].filter((image) => image.offsetHeight > 0).map(async (image) => {
        await image.decode();
        const holder = document.createElement("div");
        holder.style.cssText = `position:absolute;top:0;left:0;width:${image.width}px`;
        holder.innerHTML = decodeURIComponent(image.currentSrc.replace("data:image/svg+xml,", ""));
        document.body.append(holder);
        const svg = holder.querySelector("svg");
        const frame = svg.getBoundingClientRect();
        const scale = frame.width / svg.viewBox.baseVal.width;
        const texts = [...svg.querySelectorAll("text")].filter((text) => text.textContent.trim()).map((text) => {
            const { left, right, top, bottom } = text.getBoundingClientRect();
            const size = parseFloat(getComputedStyle(text).fontSize) * scale;
            return { words: text.textContent.trim(), left, right, top: top - frame.top, bottom: bottom - frame.top, size };
        });
        const paper = svg.querySelector("rect").getAttribute("fill");
        holder.remove();
        const series = JSON.parse(image.closest("figure").dataset.points).map(([subject]) => subject.split(" · ")[0]);
        return { title: image.alt, right: image.getBoundingClientRect().right, width: frame.width, height: frame.height, paper, texts, series };
    }));
}

// Runs in the page. The rows of the last table that can be seen, by heading.
function shownCells() {
    const table = document.querySelector("#every-cell table");
    const headings = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
    return [...table.tBodies[0].rows].filter((row) => row.offsetHeight > 0).map((row) =>
        Object.fromEntries([...row.cells].map((cell, i) => [headings[i], cell.dataset.value ?? cell.textContent])));
}

function checkPage(name, screen, scheme) {
    let browser, page;
    const shoot = (what) => page.screenshot({ path: `${SCREENSHOTS}/${name}-${screen}-${scheme}-${what}.png` });
    const tip = () => page.$eval("#tip", (box) => (box.hidden ? "" : box.textContent));
    const scrollTo = (selector, block = "start") => page.$eval(selector, (one, where) => one.scrollIntoView({ block: where }), block);
    const isInView = (selector) => page.$eval(selector, (one) => {
        const { left, top, width } = one.getBoundingClientRect();
        return one.contains(document.elementFromPoint(left + Math.min(width / 2, 20), top + 8));
    });
    const point = async (x, y) => {
        if (screen === "phone") return page.touchscreen.tap(x, y);
        await page.mouse.move(0, 0); // A pointer that is there already would send no event.
        return page.mouse.move(x, y);
    };

    before(async () => {
        browser = await launch(name, scheme);
        page = await browser.newPage();
        await page.setViewport(screens[screen]);
        await page.goto(pathToFileURL(REPORT).href);
    });
    after(() => browser?.close());

    it("opens with the answer, fetches nothing and fits the screen", async () => {
        await shoot("top");
        assert.equal(await page.$eval("h2", (title) => title.textContent), "Answer");
        assert.equal(await page.evaluate(() => performance.getEntriesByType("resource").filter((one) => !one.name.startsWith("data:")).length), 0);
        assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= screens[screen].width);
        assert.ok(await page.$$eval("#answer .table", (boxes) => boxes.every((box) => box.scrollWidth <= box.clientWidth)));
        const background = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
        assert.equal(background === "rgb(255, 255, 255)", scheme === "light");
    });

    it("hides nothing but the column of commands", async () => {
        assert.deepEqual(await page.$$eval("th[hidden]", (all) => all.map((one) => one.textContent)), ["Command"]);
    });

    it("has no link that leads nowhere", async () => {
        const isLost = (links) => links.map((link) => link.hash).filter((hash) => !document.getElementById(hash.slice(1)));
        assert.deepEqual(await page.$$eval("a", isLost), []);
    });

    it("shows each chart whole and legible, with its legend, in the page's colours", async () => {
        const charts = await page.evaluate(chartsAsShown);
        assert.ok(charts.length > 0);
        for (const { title, right, width, height, paper, texts, series } of charts) {
            assert.ok(right <= screens[screen].width, title);
            assert.equal(paper === "#ffffff", scheme === "light", title);
            for (const one of series) assert.ok(texts.some((text) => text.words === one), `${title} names ${one}`);
            for (const text of texts) {
                const what = `${title}: ${text.words}`;
                assert.ok(text.left >= 0 && text.right <= width && text.top >= 0 && text.bottom <= height, `${what} is cut off`);
                assert.ok(text.size >= 10, `${what} is ${text.size} px`);
                const covers = (other) => other !== text && other.left < text.right - 1 && other.right > text.left + 1 && other.top < text.bottom - 4 && other.bottom > text.top + 4;
                assert.equal(texts.find(covers)?.words, undefined, `${what} overlaps`);
            }
        }
    });

    it("gives a point's value, which the chart's table has too", async () => {
        for (const [index, figure] of (await page.$$("figure")).entries()) {
            const { x, y, value, table } = await figure.evaluate((one, form) => {
                const points = JSON.parse(one.dataset.points);
                const [across, down] = points[0][form];
                const image = one.querySelector("img");
                image.scrollIntoView({ block: "start" });
                const box = image.getBoundingClientRect();
                return {
                    x: box.left + across * box.width,
                    y: box.top + down * box.height,
                    value: points[0][1] + points[0][0],
                    table: document.querySelector(one.querySelector("figcaption a").hash).textContent,
                };
            }, screen === "phone" ? 3 : 2);
            await point(Math.round(x), Math.round(y));
            const said = await tip();
            assert.ok(said.includes(value), `chart ${index} said "${said}"`);
            assert.ok(table.includes(value.match(/^[\d.,]+/)[0]), `the table of chart ${index} lacks ${value}`);
            if (scheme === "dark") await shoot(`chart-${index}`);
        }
    });

    it("explains a term where it first appears", async () => {
        await scrollTo("#answer");
        const { x, y, width, height } = await (await page.$("#answer .term")).boundingBox();
        await point(x + width / 2, y + height / 2);
        assert.match(await tip(), /\w+ \w+ \w+.*\.$/);
        await shoot("term");
    });

    it("keeps the contents in reach", async () => {
        await scrollTo("#every-cell");
        await page.waitForSelector('nav a[href="#every-cell"][aria-current]');
        assert.ok(await isInView('nav a[href="#every-cell"]'));
    });

    it("filters by column, and counts", async () => {
        const all = await page.evaluate(shownCells);
        const wanted = all.filter((row) => row.Workload === "sum" && row.Scheduler === "steal" && row.Threads === "4");
        assert.ok(wanted.length > 0 && wanted.length < all.length);
        const choose = (choices) => page.$$eval("#every-cell .filters label", (labels, given) => {
            for (const { firstChild, control } of labels) {
                const start = given[firstChild.textContent] ?? "";
                control.value = [...(control.options ?? [])].find(({ value }) => value.replace(/\*| with .*/, "") === start)?.value ?? start;
                control.dispatchEvent(new Event("input", { bubbles: true }));
            }
        }, choices);
        for (const choices of [{ Workload: "sum", Scheduler: "steal", Threads: "4" }, { Search: "Sum steal 4" }]) {
            await choose(choices);
            assert.deepEqual(await page.evaluate(shownCells), wanted);
            assert.equal(await page.$eval("#every-cell output", (count) => count.value), `${wanted.length} of ${all.length} rows`);
            await shoot("filtered");
        }
        await choose({});
        assert.equal((await page.evaluate(shownCells)).length, all.length);
    });

    it("sorts by value, and scrolls to the top", async () => {
        const times = async () => (await page.evaluate(shownCells)).map((row) => Number(row.Time)).filter(Number.isFinite);
        const rising = (await times()).sort((a, b) => a - b);
        for (const order of [rising, [...rising].reverse()]) {
            assert.ok((await page.$eval("#every-cell .table", (box) => ((box.scrollTop = 300), box.scrollTop))) > 0);
            await page.$eval('#every-cell [aria-label="Sort by Time"]', (button) => button.click());
            assert.deepEqual(await times(), order);
            assert.equal(await page.$eval("#every-cell .table", (box) => box.scrollTop), 0);
        }
    });

    it("copies a cell's command from wherever the table is scrolled to", async () => {
        await scrollTo("#every-cell .table", "center");
        await page.$eval("#every-cell .table", (box) => (box.scrollLeft = 9999));
        const button = "#every-cell tbody tr:last-child .copy";
        await page.$eval("#every-cell .table", (box) => (box.scrollTop = box.scrollHeight));
        assert.ok(await isInView(button));
        await page.click(button);
        await page.waitForFunction((one) => document.querySelector(one).textContent === "Copied", {}, button);
        await shoot("copied");

        await page.focus("#every-cell input");
        await page.keyboard.down("Control");
        await page.keyboard.press("v");
        await page.keyboard.up("Control");
        const pasted = await page.$eval("#every-cell input", (input) => input.value);
        assert.match(pasted, /forkwise run --workload/);
        if (RERUN_IN) execSync(`${pasted} --rounds 1 --out "$(mktemp -d)"`, { cwd: RERUN_IN, stdio: "pipe" });
    });

    it("prints", async () => {
        await page.reload();
        const pdf = await page.pdf({ path: `${SCREENSHOTS}/${name}-${screen}-${scheme}.pdf`, format: "A4" });
        assert.ok(pdf.length > 10000);
        if (name !== "chromium") return; // Only it can show a page as printed.
        await page.setViewport({ width: 730, height: 1000 });
        await page.emulateMediaType("print");
        await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
        assert.deepEqual(await page.$$eval(".table", (boxes) => boxes.filter((box) => box.scrollWidth > 730 || box.scrollHeight > box.offsetHeight + 1).map((box) => box.parentElement.id)), []);
        assert.equal(await page.$eval("nav", (nav) => nav.offsetHeight), 0);
        assert.deepEqual([...new Set((await page.evaluate(chartsAsShown)).map(({ paper }) => paper))], ["#ffffff"]);
    });
}

for (const [name, screen, scheme] of [
    ["chromium", "phone", "dark"],
    ["chromium", "desktop", "light"],
    ["firefox", "phone", "light"],
    ["firefox", "desktop", "dark"],
])
    describe(`${name}, ${screen}, ${scheme}`, () => checkPage(name, screen, scheme));
