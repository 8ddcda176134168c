// What every pane is given.
import type { Order } from "./data/connection";
import type { Snapshot } from "./data/reading";
import type { Zone } from "./data/zones";
import type { Select, Selection } from "./selection";
import type { Theme } from "./theme";

export interface View extends Snapshot {
    selection: Selection;
    select: Select;
    order: (order: Order) => void;
    theme: Theme;
    /** The selected zone. */
    zone?: Zone;
    /** For each zone, whether the search finds it; undefined while there is no search. */
    found?: boolean[];
    cost: (value: number) => string;
}

export interface Pane {
    view: View;
}

/** Zones that the search does not find fade. */
export function fillOf(view: View, zone: number): string {
    return view.found && !view.found[zone] ? view.theme.faded : view.theme.zone(view.zones[zone]);
}
