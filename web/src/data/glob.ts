// The globs that fnmatch takes. One regular expression could take minutes over a long name.

const CLASSES: Partial<Record<string, string>> = {
    alnum: "\\p{L}\\d",
    alpha: "\\p{L}",
    blank: " \\t",
    digit: "\\d",
    lower: "\\p{Ll}",
    punct: "!-\\/:-@\\[-`\\{-~",
    space: "\\s",
    upper: "\\p{Lu}",
    xdigit: "\\da-fA-F",
};

const PIECE = /\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\\?./gsu;

function literal(letter: string): string {
    return `\\u{${(letter.codePointAt(0) ?? 0).toString(16)}}`;
}

function setOf(piece: string): string {
    const isNegated = "!^".includes(piece[1]);
    const members = piece
        .slice(isNegated ? 2 : 1, -1)
        .replace(/\[:(\w+):\]|(?<!^)(-)(?!$)|\\?(.)/gsu, (_, ...[name, dash, letter]: string[]) =>
            name ? (CLASSES[name] ?? "") : dash || literal(letter),
        );
    return `[${isNegated ? "^" : ""}${members}]`;
}

/** The parts between its stars, each as a regular expression that does not backtrack. */
function partsOf(glob: string): string[] {
    const parts = [""];
    for (const [piece] of glob.matchAll(PIECE)) {
        const isSet = piece.startsWith("[") && piece.length > 2;
        if (piece === "*") parts.push("");
        else if (piece === "?") parts[parts.length - 1] += ".";
        else
            parts[parts.length - 1] += isSet
                ? setOf(piece)
                : literal(piece.replace(/^\\(?=.)/, ""));
    }
    parts[0] = `^${parts[0]}`;
    parts[parts.length - 1] += "$";
    return parts;
}

export function compileGlob(glob: string): (text: string) => boolean {
    try {
        const parts = partsOf(glob).map((part) => new RegExp(part, "gsu"));
        return (text) => {
            let at = 0;
            return parts.every((part) => {
                part.lastIndex = at;
                const fits = part.test(text);
                at = part.lastIndex;
                return fits;
            });
        };
    } catch {
        // A range that runs backward, such as [z-a], holds nothing.
        return () => false;
    }
}
