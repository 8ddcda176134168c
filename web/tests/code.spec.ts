// The selected zone's lines and instructions.
import { type Page, expect } from "@playwright/test";
import { button, names, test, wordsOf } from "./support";

const PROGRAM = `#include <time.h>
volatile unsigned sink;
__attribute__((noinline)) void work(void)
{
    for (int i = 0; i < 20000; i++) sink = sink * 33 + 1;
    for (int i = 0; i < 80000; i++) sink = sink * 33 + 2; /* <b>hot</b> */
}
int main(void) { while (clock() < CLOCKS_PER_SEC / 4) work(); }
`;
const CALLGRIND = `events: Ir
fl=a.c
ob=/gone/app
fn=main
1 30
2 70
ob=/gone/libshake.so
fn=shake
3 5
`;

const code = (page: Page) => page.getByRole("table", { name: "Code" });
const current = (page: Page) => code(page).locator("[aria-current]");

for (const way of ["serve", "openExport"] as const) {
    test(`a sampled function has the rows of annotate: ${way}`, async ({ page, bench }) => {
        await bench[way](bench.record("run.lapse", "--", bench.compile(PROGRAM)));
        const listing = bench.lapse("annotate", "run.lapse", "work");
        const hottest = /cost:\n> +(\S+ ms) +(\S+%)/.exec(listing)?.slice(1).join(" ");
        await names(page).getByText("work", { exact: true }).click();
        await button(page, "Show its code").click();
        await wordsOf(current(page)).toContain(hottest);
        await wordsOf(current(page)).toMatch(/app.c:6 for .* <b>hot<\/b>/);
        await page.getByRole("combobox", { name: "Form" }).selectOption("Instructions");
        await page.reload();
        await expect(current(page)).toHaveClass("instruction hot");
        const shares = await code(page).locator(".instruction .meter").allInnerTexts();
        expect(shares.reduce((sum, text) => sum + (parseFloat(text) || 0), 0)).toBeCloseTo(100, 0);
    });

    test(`lines are shown without their binary: ${way}`, async ({ page, bench }) => {
        bench.write("a.c", "first\nsecond\nthird\n");
        await bench[way](bench.write("out", CALLGRIND));
        await wordsOf(page.getByRole("grid")).toMatch(/shake \[libshake.so\] a.c/);
        await page.keyboard.press("5");
        await names(page).getByText("main").click();
        await wordsOf(current(page)).toBe("70 70.0% a.c:2 second");
        await expect(page.locator(".code")).toContainText("cannot open /gone/app");
        await button(page, "Next hottest").click();
        await wordsOf(current(page)).toBe("30 30.0% a.c:1 first");
        await names(page).getByText("shake").click();
        await wordsOf(current(page)).toBe("5 100.0% a.c:3 third");
    });
}

test("a profile without lines offers no code", async ({ page, bench }) => {
    await bench.serve(bench.write("stacks", "main;work 30\n"));
    await expect(button(page, "Top-down")).toBeVisible();
    await expect(button(page, "Code")).toBeHidden();
});
