// A running process.
import { expect } from "@playwright/test";
import { once } from "node:events";
import {
    FRAMES,
    badge,
    button,
    cell,
    choose,
    filter,
    names,
    notice,
    pointAt,
    selected,
    test,
    timelineRow,
    wordsOf,
} from "./support";

test("a live view follows, pauses, switches recording and clears @main", async ({
    page,
    bench,
}) => {
    const { pid, tell } = await bench.startObeying();
    const report = () => JSON.parse(bench.lapse("report", pid, "--format=json"));
    await page.clock.install();
    await bench.serve(pid);
    await expect(page.getByLabel(/^Open in .*"loader"/)).toContainText("wait for disk");
    await tell("call work");
    await expect(cell(page, "work", "calls")).toHaveText("1");

    await button(page, "Pause").click();
    await names(page).getByText("work").click();
    await expect(page.getByLabel("Call times")).toBeVisible();
    await tell("call work");
    await page.clock.runFor(5000);
    await page.getByRole("combobox", { name: "Thread" }).selectOption({ index: 1 });
    await expect(names(page)).toHaveCount(2);
    await expect(cell(page, "work", "calls")).toHaveText("1");
    await button(page, "Resume").click();
    await expect(cell(page, "work", "calls")).toHaveText("2");

    await button(page, "Stop recording").click();
    await expect(page.locator(".state")).toHaveText("not recording");
    expect(report().processes[0].recording).toBe(false);
    await button(page, "Start recording").click();
    await button(page, "Clear").click();
    await expect(names(page)).toHaveText(["session"]);
    await tell("call work");
    await expect(cell(page, "work", "calls")).toHaveText("1");
});

test("its timeline can be started, and it outlasts the process", async ({ page, bench }) => {
    const { program, pid, tell } = await bench.startObeying();
    await bench.serve(pid);
    await button(page, "Timeline").click();
    await button(page, "Start the timeline").click();
    await expect(button(page, "Stop the timeline")).toBeVisible();
    await tell("frame 2");
    await expect(cell(page, "ai", "calls")).toHaveText("1");
    await page.getByRole("application").press("ArrowDown");
    await tell("frame 90");
    await expect(cell(page, "ai", "calls")).toHaveText("2");
    await expect(page.getByRole("application")).toBeFocused();
    program.kill("SIGKILL");
    await expect(button(page, "Pause")).toBeHidden();
    await expect(badge(page)).toHaveText("ended");
    await expect(notice(page, "has ended. These are its last figures.")).toBeVisible();
    await expect(cell(page, "ai", "calls")).toHaveText("2");
    await wordsOf(await pointAt(page, 0.5, timelineRow(2))).toMatch(/^ai took 90.0 ms/);
});

test("a paused page learns of its process's end", async ({ page, bench }) => {
    const { program, pid, tell } = await bench.startObeying();
    await bench.serve(pid);
    await button(page, "Pause").click();
    await tell("call work");
    program.kill("SIGKILL");
    await expect(notice(page, "These figures are from before that")).toBeVisible();
    await button(page, "Resume").click();
    await expect(cell(page, "work", "calls")).toHaveText("1");
    await expect(notice(page, "These are its last figures")).toBeVisible();
});

test("one process among all has its own figures, and keeps them", async ({ page, bench }) => {
    const [first, second] = [
        await bench.startObeying(),
        await bench.startObeying({}, bench.copy(FRAMES, "second")),
    ];
    await first.tell("wait 20000", "call old");
    await second.tell("wait 3", "call vsync");
    await bench.serve();
    await choose(page, "Process", `second (${second.pid})`);
    await expect(page.locator("h1")).toHaveText("second obeys own clock");
    await wordsOf(page.locator("aside .facts")).toMatch(/^elapsed 4.00 ms .* threads 2 /);
    await choose(page, "Thread", `thread ${second.pid} `);
    await expect(cell(page, "vsync", "self_share")).toHaveText("25.0%");
    expect(bench.lapse("report", second.pid, "--threads")).toMatch(/ 25.0% .* vsync/);

    second.program.kill();
    await expect(notice(page, `second (${second.pid}) has ended`)).toBeVisible();
    await page.reload();
    await expect(cell(page, "vsync", "self_share")).toHaveText("25.0%");
    await expect(badge(page)).toHaveText("ended");
    await filter(page, "Process").selectOption("");
    await expect(badge(page)).toHaveText("live");
    await expect(filter(page, "Process").getByText(`(${second.pid})`)).toHaveCount(0);
});

test("a reload keeps an ended process that was chosen by its thread", async ({ page, bench }) => {
    const [, { program, pid, tell }] = [await bench.startObeying(), await bench.startObeying()];
    await tell("call vsync");
    await bench.serve();
    await choose(page, "Thread", `thread ${pid} `);
    await expect(names(page)).toHaveText(["vsync", "session"]);
    program.kill();
    await expect(badge(page)).toHaveText("ended");
    await page.reload();
    await expect(notice(page, `(${pid}) has ended`)).toBeVisible();
    await expect(names(page)).toHaveText(["vsync", "session"]);
});

test("a page whose server has stopped says so, and keeps its figures @main", async ({
    page,
    bench,
}) => {
    const { pid } = await bench.startObeying();
    const server = await bench.serve(pid);
    const { port } = new URL(page.url());
    await expect(names(page)).toHaveCount(2);
    server.kill();
    await once(server, "exit");
    await expect(page.getByRole("alert")).toContainText("open the new address that it prints");
    await expect(badge(page)).toHaveText("disconnected");
    await choose(page, "Thread", "loader");
    await expect(page.getByRole("alert")).toContainText("That choice could not be shown.");
    await expect(filter(page, "Thread")).toHaveValue("");
    await expect.poll(() => selected(page, "thread")).toBeNull();
    await expect(names(page)).toHaveCount(2);
    await bench.startServer(pid, "--port", port);
    await expect(page.getByRole("alert")).toContainText("with a new token");
});

test("a server with the same token takes a page over whole", async ({ page, bench }) => {
    const shared = ["--token-file", "token"];
    const server = await bench.serve(bench.write("old", "main;old 1\n"), ...shared);
    server.kill();
    await once(server, "exit");
    const stacks = bench.write("new", "a;b;c 1\n");
    await bench.startServer(stacks, ...shared, "--port", new URL(page.url()).port);
    await button(page, "Timeline").click();
    await expect(names(page)).toHaveText(["c", "a", "b"]);
});

test("a stall shows, and the page goes on as soon as it is over", async ({ page, bench }) => {
    const { pid, tell } = await bench.startObeying();
    await page.clock.install();
    const server = await bench.serve(pid);
    server.kill("SIGSTOP");
    await expect(badge(page)).toHaveText("stalled");
    await page.clock.fastForward("10:00");
    server.kill("SIGCONT");
    await expect(badge(page)).toHaveText("live");
    await tell("call work");
    await expect(cell(page, "work", "calls")).toHaveText("1");
});

test("Stop recording keeps the picked frame, also on a double click", async ({ page, bench }) => {
    const { pid, tell } = await bench.startObeying();
    await tell("frame 40", "frame 2");
    await bench.serve(pid);
    await button(page, /^Slowest/).click();
    await expect(cell(page, "ai", "self")).toHaveText("40.0 ms");
    await tell(...Array<string>(1100).fill("frame 2"));
    await button(page, "Stop recording").dblclick({ delay: 150 });
    await expect(badge(page)).toHaveText("paused, not recording");
    await page.getByRole("slider").press("ArrowRight");
    await expect(page.getByRole("slider")).toHaveAttribute("aria-valuetext", "Frame 2: 10.0 ms");
    expect(bench.lapse("report", pid)).toContain("recording is off");
});

test("reloading one tab leaves another its figures", async ({ page, bench }) => {
    const { pid, tell } = await bench.startObeying();
    await tell("call work");
    await bench.serve(pid);
    await button(page, "Pause").click();
    await tell("call work");
    // Without its own requests, which would keep its place for it.
    await page.route("**/states/**", () => undefined);
    const other = await page.context().newPage();
    await other.goto(page.url().replace(/#.*/, ""));
    for (let i = 0; i < 10; i++) {
        await expect(cell(other, "work", "calls")).toHaveText("2");
        await other.reload();
    }
    await page.unrouteAll({ behavior: "ignoreErrors" });
    await page.bringToFront();
    await choose(page, "Thread", `thread ${pid} `);
    await expect(names(page)).toHaveText(["work", "session"]);
    await expect(cell(page, "work", "calls")).toHaveText("1");
});

test("a counter without frames is followed, and Clear ends its line", async ({ page, bench }) => {
    const { pid, tell } = await bench.startObeying();
    await tell("level 5");
    await bench.serve(pid);
    await button(page, "Counters").click();
    await expect(page.locator(".plot")).toBeVisible();
    await button(page, "Pause").click();
    await button(page, "Clear").click();
    await expect(page.locator(".empty")).toContainText("no counters");
    await tell("level 9000");
    await button(page, "Resume").click();
    await page.locator(".plot").hover({ position: { x: 70, y: 40 } });
    await wordsOf(page.getByLabel("level")).toBe("level 9,000 from 9,000 to 9,000");
});

test("a picked frame can be left after the server has stopped", async ({ page, bench }) => {
    const { pid, tell } = await bench.startObeying();
    await tell("frame 40", "frame 2");
    const server = await bench.serve(pid);
    await button(page, /^Slowest/).click();
    await expect(cell(page, "ai", "calls")).toHaveText("1");
    server.kill();
    await expect(badge(page)).toHaveText("disconnected");
    await button(page, "Whole run").click();
    await expect(cell(page, "ai", "calls")).toHaveText("2");
    await expect(badge(page)).toHaveText("disconnected");
});

test("a paused page of all processes can resume when none runs", async ({ page, bench }) => {
    const { program } = await bench.startObeying();
    await bench.serve();
    await button(page, "Pause").click();
    program.kill("SIGKILL");
    await once(program, "exit");
    await page.reload();
    await page.locator("header.top").waitFor();
    const { tell } = await bench.startObeying();
    await tell("call newcomer");
    await button(page, "Resume").click();
    await expect(cell(page, "newcomer", "calls")).toHaveText("1");
});

test("a zone stays selected when a namesake first runs", async ({ page, bench }) => {
    const { pid, tell } = await bench.startObeying();
    await tell("call work");
    await bench.serve(pid);
    await names(page).getByText("work").click();
    // Only functions have namesakes, so this does to a zone what sampling does to one of those.
    await page.route("**/overview/**", async (route) => {
        const response = await route.fetch();
        const body = (await response.text()).replace(
            /"label": ?"work"/,
            '"label":"work #2","name":"work"',
        );
        await route.fulfill({ response, body });
    });
    await expect(page.locator("aside h2")).toHaveText("work #2");
    await expect(notice(page, "There is no zone")).toHaveCount(0);
    await page.unrouteAll({ behavior: "ignoreErrors" });
});
