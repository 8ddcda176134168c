// The one selection that all panes share. It lives in the address, after the #.
import { useCallback, useEffect, useRef, useState } from "preact/hooks";

const NOTHING = {
    pane: "",
    measure: "",
    zone: "",
    process: "",
    thread: "",
    frame: "",
    slow: "",
    search: "",
    sort: "",
    /** The part of a flame graph, and the stretch of the timeline, that is in view. */
    zoom: "",
    range: "",
    widths: "",
    form: "",
    paused: "",
};

export type Selection = typeof NOTHING;
export type Select = (changes: Partial<Selection>, how?: "step" | "adjust") => void;

export const RESUMED = { paused: "", frame: "", slow: "", range: "" };

/** Looking at one moment holds a live view still, or the moment would roll away. */
export function isPaused(selection: Selection): boolean {
    return Object.keys(RESUMED).some((field) => selection[field as keyof Selection] !== "");
}

function readAddress(): Selection {
    const given = new URLSearchParams(location.hash.slice(1));
    const fields = Object.keys(NOTHING).map((field) => [field, given.get(field) ?? ""]);
    return Object.fromEntries(fields) as Selection;
}

function addressOf(selection: Selection): string {
    const fields = Object.entries(selection).filter(([, value]) => value !== "");
    return `#${new URLSearchParams(fields).toString()}`;
}

/** A step can be undone with the browser's Back; an adjustment, such as typing, is part of the last. */
export function useSelection(): [Selection, Select] {
    const [selection, setSelection] = useState(readAddress);
    const latest = useRef(selection);
    useEffect(() => {
        const follow = () => setSelection((latest.current = readAddress()));
        addEventListener("popstate", follow);
        return () => removeEventListener("popstate", follow);
    }, []);
    const select = useCallback<Select>((changes, how = "step") => {
        const next = { ...latest.current, ...changes };
        if (addressOf(next) === addressOf(latest.current)) return;
        setSelection((latest.current = next));
        history[how === "step" ? "pushState" : "replaceState"](null, "", addressOf(next));
    }, []);
    return [selection, select];
}
