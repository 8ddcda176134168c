// Lays the panes out, and handles the keys that work everywhere.
import type { FunctionComponent } from "preact";
import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { useCounterSamples } from "./data/counters";
import type { Process, ProcessState } from "./data/documents";
import { useSnapshot } from "./data/loader";
import { useTraceSearch } from "./data/trace_search";
import { findZone, searchZones } from "./data/zones";
import { CodePane } from "./panes/code";
import { CountersPane } from "./panes/counters";
import { Matches, stepThroughFinds } from "./panes/finds";
import { FlamePane } from "./panes/flame";
import { FramesPane } from "./panes/frames";
import { Header, canPause, firstProcess, togglePause } from "./panes/header";
import { Help, showHelp } from "./panes/help";
import { RunPane } from "./panes/run";
import { type Link, LinkAlert, Notices } from "./panes/status";
import { TablePane } from "./panes/table";
import { TimelinePane } from "./panes/timeline";
import { ZonePane } from "./panes/zone";
import { inScale } from "./quantity";
import { type Selection, useSelection } from "./selection";
import { turnOf, useTheme } from "./theme";
import type { Errand, Pane, View } from "./view";
import { Splitter } from "./widgets/splitter";

const TABS: { pane: string; title: string; Content: FunctionComponent<Pane> }[] = [
    { pane: "", title: "Top-down", Content: FlamePane },
    { pane: "bottom-up", title: "Bottom-up", Content: FlamePane },
    { pane: "timeline", title: "Timeline", Content: TimelinePane },
    { pane: "counters", title: "Counters", Content: CountersPane },
    { pane: "code", title: "Code", Content: CodePane },
];

function tabsOf({ measure }: Pick<View, "measure">) {
    return TABS.filter(({ pane }) => pane !== "code" || measure.hasLines);
}

function tabOf(figures: Pick<View, "measure">, selection: Selection) {
    return tabsOf(figures).find(({ pane }) => pane === selection.pane) ?? TABS[0];
}

/** Escape lets go of these, one at a time. */
const ESCAPES = [
    "search",
    "zone",
    "zoom",
    "range",
    "stretch",
    "slow",
    "frame",
    "thread",
    "process",
] as const;

function keysOf(view: View, switchTheme: () => void) {
    const { selection, select } = view;
    const keys: Partial<Record<string, () => void>> = {
        "/": () => document.getElementById("search")?.focus(),
        "?": showHelp,
        n: () => stepThroughFinds(view, 1),
        N: () => stepThroughFinds(view, -1),
        t: switchTheme,
        p: () => canPause(view) && togglePause(view),
        Escape() {
            const field = ESCAPES.find((name) => selection[name] !== "");
            if (field) select({ [field]: "" });
        },
    };
    tabsOf(view).forEach(({ pane }, i) => (keys[i + 1] = () => select({ pane, zoom: "" })));
    return keys;
}

function useKeys(view: View, switchTheme: () => void) {
    useLayoutEffect(() => {
        const keys = keysOf(view, switchTheme);
        const listen = (event: KeyboardEvent) => {
            const target = event.target as Element;
            const isTyping = target.matches("input, select") && event.key !== "Escape";
            const act = keys[event.key];
            if (!act || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
            if (target.closest("dialog[open]")) return;
            event.preventDefault();
            act();
        };
        addEventListener("keydown", listen);
        return () => removeEventListener("keydown", listen);
    });
}

function Panes({ view, switchTheme, link }: Pane & { switchTheme: () => void; link: Link }) {
    const shown = tabOf(view, view.selection);
    const program = firstProcess(view)?.program;
    useKeys(view, switchTheme);
    useCounterSamples(view.overview);
    useEffect(() => {
        document.title = program ? `${program} – lapse` : "lapse";
    }, [program]);
    return (
        <>
            <Header view={view} link={link} switchTheme={switchTheme} />
            <LinkAlert {...link} />
            <Notices view={view} />
            <div class="columns">
                <main>
                    {view.frames && <FramesPane view={view} frames={view.frames} />}
                    <section class="card stage" aria-label={shown.title}>
                        <nav class="tabs" aria-label="Charts">
                            {tabsOf(view).map(({ pane, title }) => (
                                <button
                                    aria-pressed={pane === shown.pane}
                                    onClick={() => view.select({ pane, zoom: "" })}
                                >
                                    {title}
                                </button>
                            ))}
                        </nav>
                        <shown.Content key={shown.pane} view={view} />
                    </section>
                    <Splitter name="Size of the table" orientation="horizontal" />
                    <TablePane view={view} />
                </main>
                <Splitter name="Size of the details" orientation="vertical" />
                <aside class="card" aria-label="Details">
                    <Matches view={view} />
                    {view.zone ? (
                        <ZonePane view={view} zone={view.zone} />
                    ) : (
                        <RunPane view={view} />
                    )}
                </aside>
            </div>
            <Help />
        </>
    );
}

/** A link to a zone must show it, unless it says itself where to look. */
function errandOfLink({ zone, zoom, pane }: Selection): Errand | undefined {
    return zone && !zoom && ["", "bottom-up"].includes(pane) ? "open link" : undefined;
}

/** One that is no longer among the present ones has ended. */
function statesNow(processes: Process[], present?: ProcessState[]): ProcessState[] {
    if (!present) return processes;
    const byKey = new Map(present.map((one) => [one.key, one]));
    return processes.map((one) =>
        one.state === "running" ? (byKey.get(one.key) ?? { ...one, state: "unknown" }) : one,
    );
}

export function App() {
    const [selection, select] = useSelection();
    const [theme, switchTheme] = useTheme();
    const [errand, setErrand] = useState(() => errandOfLink(selection));
    const { snapshot, states, order, ...link } = useSnapshot(selection, select);
    const zones = snapshot?.zones;
    const found = useMemo(
        () => searchZones(zones ?? [], selection.search),
        [zones, selection.search],
    );
    const inTrace = useTraceSearch(snapshot, selection.search.trim());
    const zone = useMemo(() => findZone(zones ?? [], selection.zone), [zones, selection.zone]);
    // Those that fill the frames, and then the largest, get the colours that differ most.
    useMemo(() => {
        if (!snapshot) return;
        for (const id of [...(snapshot.frames?.zones ?? []), ...snapshot.figures.zones.zone])
            turnOf(snapshot.zones[id]);
    }, [zones]);
    if (!snapshot)
        return link.fault ? <LinkAlert {...link} /> : <p class="empty">Reading the profile…</p>;
    const view: View = {
        ...snapshot,
        selection: { ...selection, ...snapshot.subject, pane: tabOf(snapshot, selection).pane },
        select,
        order,
        states: statesNow(snapshot.processes, states),
        errand,
        setErrand,
        theme,
        zone,
        found,
        matches: inTrace ?? snapshot.matches,
        cost: (value) => inScale(value, snapshot.measure.scale),
        time: (value) => inScale(value, snapshot.overview.clock.scale),
    };
    return <Panes view={view} switchTheme={switchTheme} link={link} />;
}
