// How the tests and the benchmark start the system's Chromium.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { env } from "node:process";

function findChromium() {
    const found = env.PATH.split(":")
        .map((folder) => join(folder, "chromium"))
        .find((path) => existsSync(path));
    if (!found) throw new Error("There is no chromium on PATH. Run scripts/setup web.");
    return found;
}

export const launchOptions = { executablePath: findChromium() };
export const viewport = { width: 1440, height: 900 };
