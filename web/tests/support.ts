// Real profiles and a real server for each test, and ways to read the page as a user does.
import { type Locator, type Page, test as base, expect } from "@playwright/test";
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";

export const LAPSE = `${process.env.BUILD}/bin/lapse`;
export const COMPARED = `${process.env.BUILD}/tests/compared`;
export const FIGURES = `${process.env.BUILD}/tests/figures_static`;
export const FRAMES = `${process.env.BUILD}/tests/frames_static`;
export const LABELS = `${process.env.BUILD}/tests/labels`;
export const TRACED = `${process.env.BUILD}/tests/traced`;
const MADE_UP_COUNTS = `${process.env.BUILD}/tests/made_up_counts`;

class Bench {
    private readonly children: ChildProcess[] = [];

    constructor(
        private readonly page: Page,
        private readonly folder: string,
    ) {
        mkdirSync(folder, { recursive: true });
    }

    lapse(...words: string[]): string {
        return execFileSync(LAPSE, words, { cwd: this.folder, encoding: "utf8", stdio: "pipe" });
    }

    /** Of a program that kills itself. */
    recordCrash(file: string, ...words: string[]): string {
        expect(() => this.record(file, ...words)).toThrow();
        return file;
    }

    record(file: string, ...words: string[]): string {
        this.lapse("run", "-o", file, ...words);
        return file;
    }

    /** Its rings are large enough that nothing is lost, however busy the machine is. */
    trace(file: string, ...command: string[]): string {
        const env = { ...process.env, LAPSE_MEMORY: "256M", LAPSE_TIMELINE: "64M" };
        const words = ["run", "--trace", "-o", file, "--", ...command];
        execFileSync(LAPSE, words, { cwd: this.folder, env, stdio: "pipe" });
        return file;
    }

    compile(source: string, ...more: string[]): string {
        const flags = ["-O2", "-g", this.write("app.c", source), "-o", "app", ...more];
        execFileSync("gcc", flags, { cwd: this.folder });
        return "./app";
    }

    /** A sampled profile with calls; tests/programs/made_up_counts.c tells what the lines are. */
    makeUp(file: string, ...lines: string[]): string {
        execFileSync(MADE_UP_COUNTS, [file], { cwd: this.folder, input: lines.join("\n") });
        return file;
    }

    write(file: string, content: string | Uint8Array): string {
        writeFileSync(`${this.folder}/${file}`, content);
        return file;
    }

    /** A copy of a program, at that path in the test's folder. */
    copy(program: string, path: string): string {
        cpSync(program, `${this.folder}/${path}`);
        return `./${path}`;
    }

    async startServer(...words: string[]) {
        const server = this.start(LAPSE, ["serve", "--port", "0", ...words]);
        return { server, address: String(await once(server.stdout, "data")).trim() };
    }

    async serve(...words: string[]) {
        const { server, address } = await this.startServer(...words);
        await this.page.goto(address);
        await this.page.locator("header.top").waitFor();
        return server;
    }

    async openExport(...words: string[]) {
        this.lapse("export", "--format", "html", "-o", "page.html", ...words);
        await this.page.context().setOffline(true);
        await this.page.goto(`file://${this.folder}/page.html`);
    }

    /** A program with two threads, which does what it is told. */
    async startObeying(variables: Record<string, string> = {}, path = FRAMES) {
        const program = this.start(path, ["obeys", "own clock"], variables);
        await once(program.stdout, "data");
        const tell = async (...orders: string[]) => {
            for (const order of orders) {
                program.stdin.write(`${order}\n`);
                await once(program.stdout, "data");
            }
        };
        return { program, pid: String(program.pid), tell };
    }

    stop() {
        for (const child of this.children) child.kill("SIGKILL");
    }

    start(program: string, words: string[], variables = {}) {
        const env = { ...process.env, ...variables };
        const child = spawn(program, words, { cwd: this.folder, env });
        this.children.push(child);
        return child;
    }
}

/** Every test fails on a script error, a broken content policy, or a request to another host. */
export const test = base.extend<{ bench: Bench }>({
    async bench({ page }, use, info) {
        const bench = new Bench(page, info.outputDir);
        const faults: string[] = [];
        page.on("pageerror", (error) => faults.push(String(error)));
        page.on(
            "console",
            (line) => /Security Policy/.test(line.text()) && faults.push(line.text()),
        );
        page.on("request", (request) => {
            if (!/^(http:\/\/127\.0\.0\.1:|file:)/.test(request.url())) faults.push(request.url());
        });
        await use(bench);
        bench.stop();
        await page.context().setOffline(false);
        expect(faults).toEqual([]);
    },
});

export const button = (page: Page, name: string | RegExp) =>
    page.getByRole("button", { name, exact: true });
export const names = (page: Page) => page.locator("[role=rowgroup] .label");
export const cell = (page: Page, zone: string, column: string) =>
    page
        .getByRole("row")
        .filter({ has: page.locator(".label").getByText(zone, { exact: true }) })
        .locator(`[data-column="${column}"]`);

export const badge = (page: Page) => page.locator(".top .state");
export const notice = (page: Page, text: string | RegExp) =>
    page.locator(".notice").filter({ hasText: text });
export const filter = (page: Page, name: string) => page.getByRole("combobox", { name });

/** The rows of a list of single calls. */
export const finds = (page: Page, name: string) =>
    page.getByRole("region", { name }).locator(".calls button");

export async function choose(page: Page, name: string, text: string) {
    const list = filter(page, name);
    await list.selectOption({ label: await list.getByText(text).innerText() });
}

/** Opens a link to the same profile in the page, as if from elsewhere. */
export async function openLink(page: Page, fields: Record<string, string>) {
    await page.evaluate((hash) => (location.hash = hash), new URLSearchParams(fields).toString());
    await page.reload();
}

/** Call it before the page opens. It returns a way to get the words that the chart now shows. */
export async function watchChartWords(page: Page) {
    await page.addInitScript(`{
        const { clearRect, fillText } = CanvasRenderingContext2D.prototype;
        CanvasRenderingContext2D.prototype.clearRect = function (...place) {
            this.canvas.words = [];
            clearRect.apply(this, place);
        };
        CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
            if (y > 0 && y < this.canvas.clientHeight) this.canvas.words?.push(text);
            fillText.call(this, text, x, y);
        };
    }`);
    return () => page.evaluate<string[]>(`document.querySelector(".chart canvas")?.words ?? []`);
}

/** From the page itself, because page.url() follows it a little later. */
export const selected = (page: Page, field: string) =>
    page.evaluate((name) => new URLSearchParams(location.hash.slice(1)).get(name), field);

/** Its text, with one space wherever there is a break. */
export function wordsOf(place: Locator) {
    return expect.poll(async () => (await place.allInnerTexts()).join(" ").replace(/\s+/g, " "));
}

/** Points at a chart, at a part of its width and so many pixels down, and returns the tip. */
export async function pointAt(page: Page, part: number, y: number): Promise<Locator> {
    const canvas = page.locator(".chart canvas");
    await expect(canvas).toHaveAttribute("style", /width/);
    const box = await canvas.boundingBox();
    await page.mouse.move((box?.x ?? 0) + part * (box?.width ?? 0), (box?.y ?? 0) + y);
    return page.locator(".tip");
}

/** Red, green, blue and opacity. */
export function pixelAt(page: Page, part: number, y: number): Promise<number[]> {
    return page.locator(".chart canvas").evaluate(
        (canvas: HTMLCanvasElement, place) => {
            const context = canvas.getContext("2d");
            return [
                ...(context?.getImageData(place.part * canvas.width, place.y, 1, 1).data ?? []),
            ];
        },
        { part, y },
    );
}

export const flameRow = (depth: number) => 20 * depth + 10;
export const timelineRow = (depth: number) => 56 + 20 * depth;
