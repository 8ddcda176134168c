// Times the web view for bench/web.py, and prints JSON. Usage: measure.js LAPSE PROFILE HTML TRACE
import { chromium } from "@playwright/test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { argv, stdout } from "node:process";
import { launchOptions, viewport } from "./browser.js";

const ROUNDS = 3;
const PANES = { "top-down": "", "bottom-up": "bottom-up", timeline: "timeline" };
const [lapse, profile, html, trace] = argv.slice(2);

/** In the page: two refreshes after a chart is drawn, it has reached the screen. */
async function firstPicture() {
    const refresh = () => new Promise(requestAnimationFrame);
    while (!document.querySelector(".chart canvas")?.style.width) await refresh();
    await refresh();
    await refresh();
}

/** In the page: zooms in, pans and zooms out, a step at each refresh, and gives the gaps. */
async function travel(zoom) {
    const canvas = document.querySelector(".chart canvas");
    const { left, top, width } = canvas.getBoundingClientRect();
    const gaps = [];
    let last = await new Promise(requestAnimationFrame);
    for (const step of [{ deltaY: -zoom }, { deltaX: 30 }, { deltaY: zoom }]) {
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

/** The most that a process has had, in MB. */
const peakOf = (pid) =>
    Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;

/** Of the largest of the processes that draw pages. */
async function peakOfPage() {
    const session = await browser.newBrowserCDPSession();
    const { processInfo } = await session.send("SystemInfo.getProcessInfo");
    return Math.max(
        ...processInfo.filter(({ type }) => type === "renderer").map(({ id }) => peakOf(id)),
    );
}

/** The ms from a search for the last request to its call on the screen. */
async function timeSearch(page) {
    const row = page.getByRole("row").filter({ has: page.getByText("request", { exact: true }) });
    const calls = await row.locator("[data-column=calls]").innerText();
    const start = performance.now();
    await page.getByRole("searchbox").fill(String(Number(calls.replaceAll(",", "")) - 1));
    await page.getByRole("region", { name: "Labels and messages" }).waitFor();
    return performance.now() - start;
}

const browser = await chromium.launch(launchOptions);
const found = { first: {}, gaps: {} };

/** The wait includes the server's start and its reading of the file. `explore` may do more. */
async function visit(what, file, pane, explore) {
    const page = await browser.newPage({ viewport });
    const start = performance.now();
    const server = file === html ? undefined : spawn(lapse, ["serve", file, "--port", "0"]);
    try {
        const address = server ? String(await once(server.stdout, "data")) : `file://${html}`;
        await page.goto(`${address.trim()}#pane=${pane}`, { waitUntil: "commit" });
        await page.evaluate(firstPicture);
        (found.first[what] ??= []).push(performance.now() - start);
        found.paths ??= await page.locator("dt:text('call paths') + dd").textContent();
        await explore?.(page, what, server);
    } finally {
        server?.kill();
        await page.close();
    }
}

async function exploreProfile(page, what) {
    found.gaps[what] = await page.evaluate(travel, 40);
}

/** It zooms ten million times, from the whole run to single calls. */
async function exploreTrace(page, what, server) {
    found.gaps[what] = await page.evaluate(travel, 64);
    found.windows = await page.evaluate(() =>
        performance
            .getEntriesByType("resource")
            .flatMap(({ name, duration }) => (name.includes(";resolution=") ? [duration] : [])),
    );
    found.search = await timeSearch(page);
    found.memory = { server: peakOf(server.pid), page: await peakOfPage() };
}

for (let round = 1; round <= ROUNDS; round++) {
    const isLast = round === ROUNDS;
    await visit("timeline in one file", html, "timeline");
    for (const [what, pane] of Object.entries(PANES))
        await visit(what, profile, pane, isLast ? exploreProfile : undefined);
    await visit("trace", trace, "timeline", isLast ? exploreTrace : undefined);
}
await browser.close();
stdout.write(JSON.stringify(found));
