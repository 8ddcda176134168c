// The page's one state, which all panes share. It lives in the address, after the #.
import { useMemo, useState } from "preact/hooks";
import { onNewAction } from "./actions";
import type { Stretch } from "./data/documents";

/** What the figures are of. A change of these takes effect when the new figures have come. */
export const WHOLE_RUN = {
    measure: "",
    process: "",
    thread: "",
    frames: "",
    frame: "",
    slow: "",
    stretch: "",
};

const NOTHING = {
    pane: "",
    ...WHOLE_RUN,
    zone: "",
    search: "",
    sort: "",
    /** The part of a flame graph, and the stretch of the timeline, that is in view. */
    zoom: "",
    range: "",
    /** The one of a list of calls that was gone to. */
    call: "",
    widths: "",
    form: "",
    paused: "",
};

export type Subject = typeof WHOLE_RUN;
export type Selection = typeof NOTHING;
export type Select = (changes: Partial<Selection>) => void;

/** These are places among the figures that are shown, and mean nothing among others. */
export const NO_MOMENT = { frame: "", slow: "", stretch: "", zoom: "", range: "", call: "" };
export const RESUMED = { paused: "", frame: "", slow: "", range: "" };

/** Browsers limit how often the address may change. */
const REWRITE_MS = 100;

export function subjectOf(selection: Selection): Subject {
    const { measure, process, thread, frames, frame, slow, stretch } = selection;
    return { measure, process, thread, frames, frame, slow, stretch };
}

export function parseRange(text: string): Stretch | undefined {
    const [from, to] = text.split("~").map(Number);
    return isFinite(from) && isFinite(to) && from < to ? [from, to] : undefined;
}

export function rangeText(range?: Stretch): string {
    return range?.map((edge) => Number(edge.toPrecision(15))).join("~") ?? "";
}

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

/** The first change of an action is a step that Back undoes, and the rest are part of it. */
class Address {
    private beginsStep = false;
    private rewrite?: number;

    constructor(
        private selection: Selection,
        private readonly show: (selection: Selection) => void,
    ) {
        onNewAction(() => (this.beginsStep = true));
        addEventListener("popstate", () => {
            clearTimeout(this.rewrite);
            this.rewrite = undefined;
            this.beginsStep = false;
            show((this.selection = readAddress()));
        });
    }

    select: Select = (changes) => {
        const next = { ...this.selection, ...changes };
        if (addressOf(next) === addressOf(this.selection)) return;
        if (this.beginsStep) {
            this.catchUp();
            history.pushState(null, "", addressOf(next));
        }
        this.beginsStep = false;
        this.show((this.selection = next));
        if (this.rewrite !== undefined) return;
        this.catchUp();
        this.rewrite = setTimeout(() => {
            this.rewrite = undefined;
            this.catchUp();
        }, REWRITE_MS);
    };

    private catchUp() {
        const address = addressOf(this.selection);
        if (address !== addressOf(readAddress())) history.replaceState(null, "", address);
    }
}

export function useSelection(): [Selection, Select] {
    const [selection, setSelection] = useState(readAddress);
    return [selection, useMemo(() => new Address(selection, setSelection), []).select];
}
