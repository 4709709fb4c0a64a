// Shows a chart's values and a term's meaning where they are asked for, follows the reader in the
// contents, and fits tables to paper. It comes after tables.js.

const reachInPixels = 40;
const markInPixels = 4;
const mostInOneTip = 6;
const paperWidthInPixels = 680;

const tip = make("div", { id: "tip", role: "status", hidden: true });
const ring = make("div", { id: "ring", hidden: true });
document.body.append(ring, tip);

function hideTip() {
    tip.hidden = ring.hidden = true;
}

/** Above a point of the window, where a finger does not cover it.
 * @type {(x: number, y: number, entries: string[][]) => void} */
function showTip(x, y, entries) {
    tip.replaceChildren(...entries.flatMap(([title, text]) => [make("strong", {}, title), text]));
    tip.hidden = false;
    tip.style.left = "0";
    const { offsetWidth: width, offsetHeight: height } = tip;
    const left = Math.max(8, Math.min(x - width / 2, document.documentElement.clientWidth - width - 8));
    const top = y - height - 14 < 48 ? y + 22 : y - height - 14;
    Object.assign(tip.style, { left: `${left + scrollX}px`, top: `${top + scrollY}px` });
}

/** @type {(figure: HTMLElement) => void} */
function makeReadable(figure) {
    const image = figure.querySelector("img");
    const narrow = matchMedia(figure.querySelectorAll("source")[1].media);
    const readings = JSON.parse(figure.dataset.points);
    const points = () => {
        const box = image.getBoundingClientRect();
        return readings.map(([subject, value, ...places]) => {
            const [across, down] = places[Number(narrow.matches)];
            return { subject, value, x: box.left + across * box.width, y: box.top + down * box.height };
        });
    };
    const show = ({ x, y }) => {
        // Marks that tie hide each other.
        const here = points().filter((point) => Math.hypot(point.x - x, point.y - y) < markInPixels);
        showTip(x, y, here.slice(0, mostInOneTip).map(({ subject, value }) => [value, subject]));
        ring.hidden = false;
        Object.assign(ring.style, { left: `${x + scrollX}px`, top: `${y + scrollY}px` });
    };
    const showNearest = (event) => {
        const distance = ({ x, y }) => Math.hypot(x - event.clientX, y - event.clientY);
        const [nearest] = points().sort((a, b) => distance(a) - distance(b));
        if (nearest && distance(nearest) <= reachInPixels) show(nearest);
        else hideTip();
    };
    image.addEventListener("pointermove", (event) => event.pointerType === "touch" || showNearest(event));
    image.addEventListener("pointerdown", showNearest);
    image.addEventListener("pointerleave", (event) => event.pointerType === "touch" || hideTip());

    let chosen = -1;
    image.tabIndex = 0;
    image.addEventListener("keydown", (event) => {
        const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
        if (!step || readings.length === 0) return;
        chosen = (Math.max(chosen, -step) + step + readings.length) % readings.length;
        show(points()[chosen]);
        event.preventDefault();
    });
}

/** @type {(term: HTMLAnchorElement) => void} */
function makeExplainable(term) {
    const entry = document.getElementById(term.hash.slice(1));
    const explain = (event) => {
        const box = term.getBoundingClientRect();
        ring.hidden = true;
        showTip(box.left + box.width / 2, box.top + 6, [[entry.textContent, entry.nextElementSibling.textContent]]);
        event.preventDefault();
    };
    for (const kind of ["pointerenter", "focus", "click"]) term.addEventListener(kind, explain);
    term.addEventListener("pointerleave", (event) => event.pointerType === "touch" || hideTip());
    term.addEventListener("blur", hideTip);
}

/** A browser prints without waiting for the picture that suits paper, so that one stands by.
 * @type {(picture: HTMLElement) => void} */
function addPaperCopy(picture) {
    const { src, alt } = picture.querySelector("img");
    picture.after(make("img", { src, alt, className: "paper" }));
}

function markCurrentSection() {
    const nav = document.querySelector("nav");
    const links = [...nav.children];
    const hasBegun = (section) => section.getBoundingClientRect().top < 120;
    const current = links[Math.max(0, [...document.querySelectorAll("section")].findLastIndex(hasBegun))];
    if (current.ariaCurrent) return;
    for (const link of links) link.ariaCurrent = link === current ? "location" : null;
    nav.scrollTo(current.offsetLeft - 40, current.offsetTop - nav.clientHeight / 2);
}

function fitTablesToPaper() {
    for (const table of document.querySelectorAll("table")) {
        table.classList.add("measured");
        const width = table.offsetWidth;
        table.classList.remove("measured");
        table.style.setProperty("--fit", Math.min(1, paperWidthInPixels / width));
    }
}

document.querySelectorAll("figure").forEach(makeReadable);
document.querySelectorAll("picture").forEach(addPaperCopy);
document.querySelectorAll(".term").forEach(makeExplainable);
for (const code of document.querySelectorAll(".rerun code")) {
    const button = make("button", { className: "copy" }, "Copy");
    button.addEventListener("click", () => copy(code, button));
    code.after(" ", button);
}
addEventListener("pointerdown", (event) => event.target.matches("img, .term") || hideTip());
addEventListener("keydown", (event) => event.key === "Escape" && hideTip());
addEventListener("scroll", markCurrentSection, { passive: true });
addEventListener("resize", hideTip);
addEventListener("beforeprint", fitTablesToPaper);
markCurrentSection();
