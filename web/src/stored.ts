// What the browser remembers for the page. It may be set to remember nothing.

type Store = "localStorage" | "sessionStorage";

export function recall(store: Store, name: string): string | undefined {
    try {
        return window[store].getItem(`lapse ${name}`) ?? undefined;
    } catch {
        return undefined;
    }
}

/** Without a value, it is forgotten. */
export function remember(store: Store, name: string, value?: string) {
    try {
        if (value === undefined) window[store].removeItem(`lapse ${name}`);
        else window[store].setItem(`lapse ${name}`, value);
    } catch {
        // It then lasts only until the page is left.
    }
}
