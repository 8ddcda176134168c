// Two profiles, or two folders of repeated runs.
import { type Page, expect } from "@playwright/test";
import {
    COMPARED,
    FIGURES,
    cell,
    choose,
    flameRow,
    names,
    pixelAt,
    pointAt,
    test,
    wordsOf,
} from "./support";

const column = (page: Page, key: string) => page.locator(`[data-column="${key}"]`);

for (const way of ["serve", "openExport"] as const) {
    test(`repeated runs have the intervals and verdicts of diff: ${way} @main`, async ({
        page,
        bench,
    }) => {
        const record = (side: string, work: number, shaky: number) =>
            bench.record(side, "--", COMPARED, "zones", "work", `${work}`, "shaky", `${shaky}`);
        for (const i of [0, 1, 2, 3, 4]) record("before/", 100 + i, 400 + 90 * i);
        for (const i of [0, 1, 2, 3, 4, 5]) record("after/", 300 + i, 900 - 99 * i);
        await bench[way]("after", "--before", "before");
        const [title, ...lines] = bench.lapse("diff", "before", "after").split("\n");
        await expect(page.getByLabel("Comparison")).toContainText(title);
        expect(title).toContain("before (5 runs) → after (6 runs)");
        await expect(names(page)).toHaveText(["work", "shaky", "all"]);
        await expect(column(page, "verdict")).toHaveText(["slower", "noise", "noise"]);
        for (const zone of ["work", "shaky"]) {
            const change = await cell(page, zone, "self-growth").innerText();
            expect(change).toContain("±");
            expect(lines.find((line) => line.endsWith(zone))).toContain(` ${change} `);
        }
        const [shaky, work] = [await pixelAt(page, 0.5, 45), await pixelAt(page, 0.9, 45)];
        expect([shaky[0] - shaky[2] < 5, work[0] - work[2] > 50]).toEqual([true, true]);

        await names(page).getByText("work").click();
        await wordsOf(page.getByLabel("Changes")).toMatch(
            /before after change self 102 ns 303 ns \+196.6% ±.* total 102 ns .* calls 1 1/,
        );
        await wordsOf(page.getByLabel("Callers")).toBe("Callers before after all 102 ns 303 ns");
        await choose(
            page,
            "Process",
            await page.getByLabel("Process").locator("option").nth(1).innerText(),
        );
        await expect(page.getByLabel("Comparison")).toContainText("of after alone");
        await expect(column(page, "verdict")).toHaveCount(0);
    });

    test(`two single runs are compared, with a warning: ${way}`, async ({ page, bench }) => {
        bench.record("a.lapse", "--", FIGURES, "names", "old", "up", "down", "down");
        bench.record("b.lapse", "--", FIGURES, "names", "up", "up", "up", "down", "fresh");
        await bench[way]("b.lapse", "--before", "a.lapse");
        await expect(names(page)).toHaveCount(4);
        await expect(cell(page, "up", "self-growth")).toHaveText("+200.0%");
        await expect(cell(page, "down", "self-growth")).toHaveText("-50.0%");
        await expect(cell(page, "fresh", "verdict")).toHaveText("new");
        await expect(cell(page, "old", "verdict")).toHaveText("vanished");
        await expect(page.locator(".warnings")).toContainText("cannot tell a change from noise");
        await wordsOf(await pointAt(page, 0.5, flameRow(1))).toBe(
            "up before 999 ns after 3.00 µs change +200.0%",
        );
        const [slower, faster] = [await pixelAt(page, 0.5, 25), await pixelAt(page, 0.75, 25)];
        expect([slower[0] > slower[2], faster[0] > faster[2]]).toEqual([true, false]);
        await page.getByLabel("Widths").selectOption("before");
        await wordsOf(await pointAt(page, 0.6, flameRow(1))).toMatch(/^old .* vanished$/);
    });
}

test("a function that ran on both sides is neither new nor gone", async ({ page, bench }) => {
    const before = bench.write("before", "main 5\nmain;work;leaf 50\n");
    await bench.serve(bench.write("after", "main;work 7\nmain;work;leaf 50\n"), "--before", before);
    await expect(cell(page, "main", "self-growth")).toHaveText(/^-100.0%/);
    await expect(cell(page, "work", "self-change")).toHaveText("+7");
    await wordsOf(page.getByRole("grid")).not.toMatch(/new|gone|vanished/);
});

for (const width of [960, 390]) {
    test(`names and tabs are in view at ${width} pixels @main`, async ({ page, bench }) => {
        await page.setViewportSize({ width, height: 1100 });
        const run = bench.record("run.lapse", "--", FIGURES, "known");
        for (const words of [[run], [run, "--before", run]]) {
            await bench.serve(...words);
            await expect(names(page).getByText("parse")).toBeInViewport({ ratio: 1 });
            await expect(names(page).getByText("parse")).toHaveJSProperty(
                "clientWidth",
                await names(page)
                    .getByText("parse")
                    .evaluate((name) => name.scrollWidth),
            );
            for (const tab of await page.getByLabel("Charts").getByRole("button").all()) {
                const isOnTop = await tab.evaluate((one) => {
                    const { right, top, height } = one.getBoundingClientRect();
                    return document.elementFromPoint(right - 2, top + height / 2) === one;
                });
                expect(isOnTop).toBe(true);
            }
            expect(
                await page.evaluate(() => document.documentElement.scrollWidth),
            ).toBeLessThanOrEqual(width);
        }
    });
}

test("a lower bandwidth has the colour of a longer time", async ({ page, bench }) => {
    bench.record("a.lapse", "--", COMPARED, "zones", "+copy", "100");
    bench.record("b.lapse", "--", COMPARED, "zones", "+copy", "200");
    await bench.serve("b.lapse", "--before", "a.lapse");
    await expect(cell(page, "+copy", "bandwidth-growth")).toHaveText("-50.0%");
    await expect(cell(page, "+copy", "bandwidth-growth")).toHaveClass("worse");
    await names(page).getByText("+copy").click();
    await expect(page.getByLabel("Changes").getByText("-50.0%")).toHaveClass("worse");
});

test("the whole is that of diff, also with calls from counted callers", async ({ page, bench }) => {
    const makeUp = (file: string, calls: number) =>
        bench.makeUp(
            file,
            "time 100 main write@libc.so",
            "calls 1 main",
            `edge ${calls} main write@libc.so`,
        );
    await bench.serve(makeUp("b.lapse", 29), "--before", makeUp("a.lapse", 9), "--event", "calls");
    await expect(page.getByLabel("Comparison")).toContainText("10 → 30 calls in all");
    await wordsOf(page.locator("aside .facts")).toContain("in all 30");
    await wordsOf(await pointAt(page, 0.5, flameRow(0))).toContain(
        "before 10 after 30 change +200.0%",
    );
});

test("the change in calls shows in a window of the usual width", async ({ page, bench }) => {
    const name = "a_name_that_takes_all_the_room_for_names";
    for (const i of [0, 1, 2, 3, 4]) {
        bench.record("before/", "--", COMPARED, "zones", name, `${100 + 9 * i}`);
        bench.record("after/", "--", COMPARED, "zones", name, `${900 + 70 * i}`, name, "100");
    }
    await bench.serve("after", "--before", "before");
    await expect(cell(page, name, "calls")).toHaveText("2");
    await expect(cell(page, name, "calls-growth")).toHaveText(/^\+100.0%/);
});

test("a note stands under the side that it is about", async ({ page, bench }) => {
    const counted = bench.makeUp("a.lapse", "time 100 main", "calls 1 main", "unknown 2 3");
    const note = /^note: (.{30})/m.exec(bench.lapse("report", counted))?.[1] ?? "no note";
    await bench.serve(bench.makeUp("b.lapse", "time 100 main"), "--before", counted);
    await wordsOf(page.getByRole("region", { name: "Before" })).toContain(`a.lapse ${note}`);
    await expect(page.locator("aside").getByText(note)).toHaveCount(1);
});
