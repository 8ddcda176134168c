// Where a long name is cut. A function's own name says the most, so its scopes go first.

/** What says nothing without the function that holds it. */
const NAMELESS = /^(operator\(\)|\{|'|\$_|\(lambda|<lambda)/;

/** Where each part of a qualified name begins, apart from those that must stay with the one before. */
export function scopeEnds(label: string): number[] {
    const ends = [];
    let depth = 0;
    for (let at = 0; at < label.length; at++) {
        const isPartStart = at === 0 || ends.at(-1) === at;
        // The rest is an operator's sign or type, in which brackets need not pair.
        if (isPartStart && /^operator\b(?!\(\))/.test(label.slice(at, at + 10))) break;
        if ("<([{".includes(label[at])) depth++;
        else if (">)]}".includes(label[at]) && label[at - 1] !== "-") depth--;
        else if (depth === 0 && label.startsWith("::", at)) ends.push(at + 2);
    }
    while (ends.length > 0 && NAMELESS.test(label.slice(ends.at(-1)))) ends.pop();
    return ends;
}

export function splitName(label: string): [scopes: string, own: string] {
    const end = scopeEnds(label).at(-1) ?? 0;
    return [label.slice(0, end), label.slice(end)];
}

/** Whole, or else as much of its start as fits. It is empty if too little does. */
export function cutToFit(text: string, fits: (text: string) => boolean): string {
    if (fits(text)) return text;
    const letters = Array.from(text);
    const start = (length: number) => `${letters.slice(0, length).join("")}…`;
    let [low, high] = [0, letters.length];
    while (low < high) {
        const middle = (low + high + 1) >> 1;
        if (fits(start(middle))) low = middle;
        else high = middle - 1;
    }
    return low > 1 ? start(low) : "";
}

/** The longest form that fits: whole, then with ever fewer scopes, then cut at its end. */
export function shortenName(label: string, fits: (text: string) => boolean): string {
    if (fits(label)) return label;
    const fewerScopes = scopeEnds(label).map((end) => `…${label.slice(end)}`);
    return fewerScopes.find(fits) ?? cutToFit(splitName(label)[1], fits);
}

/** For a line of text, such as in a tip. */
export function briefName(label: string): string {
    return shortenName(label, (text) => text.length <= 40);
}
