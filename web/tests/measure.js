// Times the web view for bench/web.py, and prints JSON. Usage: measure.js LAPSE PROFILE HTML
import { chromium } from "@playwright/test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { argv, stdout } from "node:process";
import { launchOptions, viewport } from "./browser.js";

const ROUNDS = 3;
const PANES = { "top-down": "", "bottom-up": "bottom-up", timeline: "timeline" };
const [lapse, profile, html] = argv.slice(2);

/** In the page: two refreshes after a chart is drawn, it has reached the screen. */
async function firstPicture() {
    const refresh = () => new Promise(requestAnimationFrame);
    while (!document.querySelector(".chart canvas")?.style.width) await refresh();
    await refresh();
    await refresh();
}

/** In the page: zooms in, pans and zooms out, a step at each refresh, and gives the gaps. */
async function travel() {
    const canvas = document.querySelector(".chart canvas");
    const { left, top, width } = canvas.getBoundingClientRect();
    const gaps = [];
    let last = await new Promise(requestAnimationFrame);
    for (const step of [{ deltaY: -40 }, { deltaX: 30 }, { deltaY: 40 }]) {
        for (let i = 0; i < 100; i++) {
            const place = { clientX: left + width / 3, clientY: top + 60 };
            canvas.dispatchEvent(new WheelEvent("wheel", { ...step, ...place }));
            const now = await new Promise(requestAnimationFrame);
            gaps.push(now - last);
            last = now;
        }
    }
    return gaps;
}

const browser = await chromium.launch(launchOptions);
const found = { first: {}, gaps: {} };

/** The wait includes the server's start and its reading of the profile. */
async function visit(what, pane, isOneFile, isLast) {
    const page = await browser.newPage({ viewport });
    const start = performance.now();
    const server = isOneFile ? undefined : spawn(lapse, ["serve", profile, "--port", "0"]);
    try {
        const address = server ? String(await once(server.stdout, "data")) : `file://${html}`;
        await page.goto(`${address.trim()}#pane=${pane}`, { waitUntil: "commit" });
        await page.evaluate(firstPicture);
        (found.first[what] ??= []).push(performance.now() - start);
        found.paths ??= await page.locator("dt:text('call paths') + dd").textContent();
        if (isLast && server) found.gaps[what] = await page.evaluate(travel);
    } finally {
        server?.kill();
        await page.close();
    }
}

for (let round = 1; round <= ROUNDS; round++) {
    for (const [what, pane] of Object.entries(PANES))
        await visit(what, pane, false, round === ROUNDS);
    await visit("timeline in one file", "timeline", true, false);
}
await browser.close();
stdout.write(JSON.stringify(found));
