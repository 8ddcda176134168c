// How the tests and the benchmark start the system's browsers.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { env } from "node:process";

/** The first of them that is installed. */
export function findProgram(...names) {
    const found = names
        .flatMap((name) => env.PATH.split(":").map((folder) => join(folder, name)))
        .find((path) => existsSync(path));
    if (!found) throw new Error(`There is no ${names.at(-1)} on PATH. Run scripts/setup web.`);
    return found;
}

/** Without a graphics card, Chromium would imitate one, which is slower than drawing plainly. */
export const launchOptions = { executablePath: findProgram("chromium"), args: ["--disable-gpu"] };
export const viewport = { width: 1440, height: 900 };
