// Labels of calls, and messages: in words, and as the search sees them.
import type { Label } from "./documents";

/** It is empty if there is none. */
export function labelInWords({ text, value }: Label): string {
    return [text, value].filter(Boolean).join(" · ");
}

/** As the command searches a trace: a part of the text in any case, or the whole number. */
export function matcherOf(search: string): (label: Label) => boolean {
    const wanted = search.trim().toLowerCase();
    return ({ text, value }) => value === wanted || !!text?.toLowerCase().includes(wanted);
}
