// A saved profile's table, flame graphs, details and filters.
import { expect } from "@playwright/test";
import {
    FIGURES,
    FRAMES,
    button,
    cell,
    choose,
    flameRow,
    names,
    notice,
    openLink,
    pixelAt,
    pointAt,
    selected,
    test,
    wordsOf,
} from "./support";

test("the table says what the report says, and sorts and searches @main", async ({
    page,
    bench,
}) => {
    await bench.serve(bench.record("run.lapse", "--", FIGURES, "known"));
    await expect(names(page)).toHaveText(["main", "parse", "token", "load"]);
    const report = bench.lapse("report", "run.lapse").split("\n");
    for (const zone of ["main", "parse", "token", "load"]) {
        const line = report.find((text) => text.endsWith(`  ${zone}`))?.split(/ {2,}/);
        for (const column of ["self", "self_share", "total", "total_share", "calls", "p50", "max"])
            expect(line?.map((text) => text.trim())).toContain(
                await cell(page, zone, column).innerText(),
            );
    }
    await expect(cell(page, "parse", "bandwidth")).toHaveText("214 MB/s");
    await button(page, "total").click();
    await expect(names(page)).toHaveText(["main", "parse", "load", "token"]);
    await button(page, "zone").click();
    await button(page, "zone").click();
    await expect(names(page)).toHaveText(["token", "parse", "main", "load"]);
    await page.keyboard.press("/");
    await page.keyboard.type("OA");
    await expect(names(page)).toHaveText(["load"]);
});

test("the flame graph shows paths from either end, and zooms", async ({ page, bench }) => {
    await bench.serve(bench.record("run.lapse", "--", FIGURES, "known"));
    await wordsOf(await pointAt(page, 0.1, flameRow(2))).toMatch(
        /^parse total 10.0 ms .* calls 2$/,
    );
    await wordsOf(await pointAt(page, 0.9, flameRow(2))).toMatch(
        /^parse total 4.00 ms .* calls 1$/,
    );
    expect((await pixelAt(page, 0.6, flameRow(2)))[3]).toBe(0);
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await expect.poll(async () => (await pixelAt(page, 0.6, flameRow(2)))[3]).toBe(255);
    await expect(page).toHaveURL(/zoom=/);
    await page.reload();
    await wordsOf(await pointAt(page, 0.1, flameRow(1))).toMatch(/^load total 5.00 ms/);
    await button(page, "Bottom-up").click();
    await wordsOf(await pointAt(page, 0.6, flameRow(1))).toMatch(/^parse self 11.0 ms/);
    await wordsOf(await pointAt(page, 0.6, flameRow(2))).toMatch(/^main self of parse 8.00 ms/);
    await wordsOf(await pointAt(page, 0.8, flameRow(2))).toMatch(/^load self of parse 3.00 ms/);
});

test("one selection serves every pane, the address and Back @main", async ({ page, bench }) => {
    await bench.serve(bench.record("run.lapse", "--", FIGURES, "known"));
    await pointAt(page, 0.1, flameRow(2));
    await page.mouse.down();
    await page.mouse.up();
    await page.reload();
    await expect(page.getByRole("row", { selected: true })).toContainText("parse");
    await wordsOf(page.getByLabel("Callers").locator("tbody")).toBe(
        "main 2 10.0 ms load 1 4.00 ms",
    );
    await wordsOf(page.getByLabel("Callees").locator("tbody")).toBe("token 3 3.00 ms");
    await wordsOf(page.locator("aside .facts")).toMatch(/min 4.00 ms .* max 5.00 ms/);
    const bars = page.locator(".histogram > div:has(div)");
    await expect(bars.first()).toHaveAttribute("title", /^3.* to 4.*: 1$/);
    await expect(bars.last()).toHaveAttribute("title", /^4.* to 5.*: 2$/);
    await page.getByLabel("Callees").getByRole("button").click();
    await expect(page.getByRole("row", { selected: true })).toContainText("token");
    await page.goBack();
    await expect(page.getByRole("row", { selected: true })).toContainText("parse");
});

test("it works by keyboard alone, in light and dark", async ({ page, bench }) => {
    await bench.serve(bench.record("run.lapse", "--", FIGURES, "known"));
    const press = async (...keys: string[]) => {
        for (const key of keys) await page.keyboard.press(key);
    };
    const chart = page.getByRole("application");
    await chart.waitFor();
    while (!(await chart.evaluate((one) => one === document.activeElement))) await press("Tab");
    await press("ArrowDown", "ArrowRight", "ArrowDown", "Enter");
    await wordsOf(page.locator(".tip")).toMatch(/^parse total 4.00 ms/);
    expect(await selected(page, "zoom")).toMatch(/^0.81\d+~0.96/);
    await press("0", "Tab", "Tab", "Tab", "ArrowDown");
    expect([await selected(page, "zone"), await selected(page, "zoom")]).toEqual(["token", null]);
    await press("Escape", "2");
    expect([await selected(page, "zone"), await selected(page, "pane")]).toEqual([
        null,
        "bottom-up",
    ]);
    await press("?");
    await expect(page.getByRole("dialog")).toBeVisible();
    await press("Escape");

    const brightness = async () => (await pixelAt(page, 0.9, flameRow(0)))[0];
    await page.emulateMedia({ colorScheme: "dark" });
    await expect.poll(brightness).toBeLessThan(100);
    await press("t");
    await expect.poll(brightness).toBeGreaterThan(200);
});

test("processes and threads can be shown alone, also in one file", async ({ page, bench }) => {
    const both = `"${FIGURES}" known; "${FRAMES}" known`;
    await bench.openExport(bench.record("run.lapse", "--", "sh", "-c", both));
    await expect(names(page)).toHaveCount(7);
    await choose(page, "Process", "figures");
    await expect(names(page)).toHaveCount(4);
    await expect(page.getByRole("slider")).toBeHidden();
    await choose(page, "Thread", "helper");
    await page.reload();
    await expect(names(page)).toHaveCount(3);
    await expect(cell(page, "parse", "self")).toHaveText("3.00 ms");
});

test("a long table scrolls to its end, and warnings are shown", async ({ page, bench }) => {
    await bench.serve(bench.record("run.lapse", "--", FIGURES, "chain", "5000"));
    await button(page, "total").click();
    await page.getByRole("grid").press("End");
    await expect(page.getByRole("row", { selected: true })).toBeInViewport({ ratio: 0.9 });
    await expect(page.getByRole("row", { selected: true })).toContainText("end");
    const capped = ["env", "LAPSE_MEMORY=64K", FIGURES, "many_names", "20000"];
    await bench.serve(bench.record("full.lapse", "--", ...capped));
    const [warning] = JSON.parse(bench.lapse("report", "full.lapse", "--format=json")).warnings;
    await expect(page.locator(".warnings")).toContainText(warning.text);
});

test("a zone with an empty name is selected only by a click", async ({ page, bench }) => {
    await bench.serve(bench.record("run.lapse", "--", FIGURES, "names", ""));
    await expect(page.locator("aside h2")).toHaveText("Run");
    await names(page).click();
    await expect(page.locator("aside h2")).toHaveText("(unnamed)");
});

for (const way of ["serve", "openExport"] as const) {
    test(`names stay text: ${way} @main`, async ({ page, bench }) => {
        const given = [
            "</script><img src=x>",
            "a&b=c#d%",
            "<!--",
            "__proto__",
            "描画",
            "x".repeat(900),
        ];
        await bench[way](bench.record("run.lapse", "--", FIGURES, "names", ...given, "a\n\x1b"));
        await expect(names(page)).toHaveText([...given, "a\\n\\x1b"]);
        await names(page).nth(1).click();
        await page.reload();
        await expect(page.locator("aside h2")).toHaveText(given[1]);
        await expect(page.locator("img")).toHaveCount(0);
    });
}

test("functions of one name have the report's numbers", async ({ page, bench }) => {
    const overloads = ["long", "char", "int"].map(
        (type, i) => `fn=step<${type}, a_rather_long_template_argument>()\n7 ${100 - i}`,
    );
    await bench.serve(
        bench.write(
            "out",
            `creator: callgrind-3.19.0\nevents: Ir\nfl=a.cpp\n${overloads.join("\n")}\n`,
        ),
    );
    const rows = bench.lapse("report", "out").match(/step.*/g) ?? [];
    expect(rows).toEqual(
        ["step<…> #3", "step<…> #1", "step<…> #2"].map((name) => name.replace(" ", " (a.cpp:7) ")),
    );
    await expect(names(page)).toHaveText(rows);
    await names(page).getByText("#1").click();
    await expect(page.locator("aside")).toContainText("step<char, ");
});

test("a recursive caller has no time, and the page says why", async ({ page, bench }) => {
    const times = ["time 30 main value list value", "time 10 main value"];
    await bench.serve(
        bench.makeUp(
            "run.lapse",
            ...times,
            "calls 3 value",
            "edge 1 main value",
            "edge 2 list value",
        ),
    );
    await names(page).getByText("value").click();
    await wordsOf(page.getByLabel("Callers").locator("tbody")).toBe("main 1 40.0 ms list 2 again");
    await expect(page.locator("aside")).toContainText("time belongs to its outer call");
});

test("a link to what the profile lacks says so", async ({ page, bench }) => {
    await bench.serve(bench.record("run.lapse", "--", FIGURES, "known"));
    await openLink(page, { thread: "1", process: "2", measure: "tea", zone: "nap", slow: "3" });
    for (const text of ["no thread 1", "no process 2", "“tea”", "“nap”", "slow call is not kept"])
        await expect(notice(page, text)).toBeVisible();
    await expect(page.getByRole("combobox", { name: "Thread" })).toHaveValue("");
    await notice(page, "no thread 1").getByRole("button").click();
    await expect(page.locator(".notice")).toHaveCount(4);
    expect(await selected(page, "thread")).toBeNull();
});

test("the heading names the program, or else the file", async ({ page, bench }) => {
    const program = bench.copy(FIGURES, "my dir/my app");
    await bench.serve(bench.record("run.lapse", "--", program, "known"));
    await expect(page.locator("h1")).toHaveText("my app known");
    await expect(page).toHaveTitle("my app – lapse");
    await bench.serve(
        bench.write("out", "cmd: ./my dir/my app 1\nevents: Ir\nob=/a/my dir/my app\nfn=f\n1 1\n"),
    );
    await expect(page.locator("h1 .muted")).toHaveText("1");
    await bench.serve(bench.write("stacks.txt", "main 1\n"));
    await expect(page.locator("h1")).toHaveText("stacks.txt");
});

test("a launcher without a profile adds no clock", async ({ page, bench }) => {
    const script = `${FIGURES} known; exit 3`;
    expect(() => bench.record("run.lapse", "--engine=zones", "--", "sh", "-c", script)).toThrow();
    await bench.serve("run.lapse");
    const clock = /clock: (\w+)/.exec(bench.lapse("report", "run.lapse"))?.[1];
    await expect(page.locator("h1")).toContainText("and 1 other process");
    await wordsOf(page.locator("aside .facts")).toContain(`clock ${clock} call paths`);
});
