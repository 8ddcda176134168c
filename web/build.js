// Bundles src/ into one page, and writes it as page.c. Usage: node build.js FOLDER
// The folder holds node_modules, so that nothing is written beside the source.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { argv } from "node:process";
import { URL, fileURLToPath } from "node:url";

const folder = resolve(argv[2]);
const modules = join(folder, "node_modules");
const source = fileURLToPath(new URL("src", import.meta.url));

const { outputFiles } = createRequire(join(folder, "package.json"))("esbuild").buildSync({
    entryPoints: [join(source, "main.tsx")],
    nodePaths: [modules],
    outdir: folder,
    write: false,
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
});
const output = (ending) => outputFiles.find((file) => file.path.endsWith(ending)).text;
const licences = ["preact", "uplot"].map(
    (name) => `/* ${name}\n${readFileSync(join(modules, name, "LICENSE"), "utf8")}*/\n`,
);
const script = licences.join("").replaceAll("\r", "") + output(".js");
const style = output(".css");

// Only this script and this style can act, and they can reach no other host.
const hash = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
const policy = [
    "default-src 'none'",
    `script-src ${hash(script)}`,
    `style-src ${hash(style)}`,
    "connect-src 'self'",
    "img-src data:",
    "base-uri 'none'",
].join("; ");

const parts = { policy, style, script };
const page = readFileSync(join(source, "page.html"), "utf8").replace(
    /@(policy|style|script)@/g,
    (_, name) => parts[name],
);
const numbers = new globalThis.TextEncoder().encode(page).join(",");
writeFileSync(
    join(folder, "page.c"),
    `#include "formats/web/page.h"
const unsigned char web_page[] = {\n${numbers.replace(/.{90}\d*,/g, "$&\n")}};
const size_t web_page_size = sizeof web_page;
`,
);
