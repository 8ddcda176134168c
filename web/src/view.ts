// What every pane is given.
import type { Order } from "./data/connection";
import type { Zone } from "./data/documents";
import type { Snapshot } from "./data/reading";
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
    /** A figure of the measure that is shown. */
    cost: (value: number) => string;
}

export interface Pane {
    view: View;
}

/** A frame or a call can be shown only in this measure. */
export function measureOfTracks({ overview }: View): string | undefined {
    return overview.measures.find(({ hasTracks }) => hasTracks)?.name;
}

/** Zones that the search does not find fade. */
export function fillOf(view: View, zone: number): string {
    return view.found && !view.found[zone] ? view.theme.faded : view.theme.zone(view.zones[zone]);
}
