// Lays the panes out, and handles the keys that work everywhere.
import type { FunctionComponent } from "preact";
import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";
import { useSnapshot } from "./data/loader";
import { findZone, searchZones } from "./data/zones";
import { CodePane } from "./panes/code";
import { CountersPane, useCounterSamples } from "./panes/counters";
import { FlamePane } from "./panes/flame";
import { FramesPane } from "./panes/frames";
import { Header, togglePause } from "./panes/header";
import { Help, showHelp } from "./panes/help";
import { RunPane, Warnings } from "./panes/run";
import { TablePane } from "./panes/table";
import { TimelinePane } from "./panes/timeline";
import { ZonePane } from "./panes/zone";
import { inScale } from "./quantity";
import { useSelection } from "./selection";
import { turnOf, useTheme } from "./theme";
import type { Pane, View } from "./view";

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

/** Escape lets go of these, one at a time. */
const ESCAPES = ["search", "zone", "zoom", "range", "slow", "frame", "thread", "process"] as const;

function keysOf({ selection, select, ...view }: View, switchTheme: () => void) {
    const keys: Partial<Record<string, () => void>> = {
        "/": () => document.getElementById("search")?.focus(),
        "?": showHelp,
        t: switchTheme,
        p: () => view.overview.isLive && togglePause(selection, select),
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

function Panes({ view, switchTheme, fault }: Pane & { switchTheme: () => void; fault?: string }) {
    const shown = tabsOf(view).find(({ pane }) => pane === view.selection.pane) ?? TABS[0];
    const program = view.overview.processes.at(0)?.program;
    useKeys(view, switchTheme);
    useCounterSamples(view.overview);
    useEffect(() => {
        document.title = program ? `${program} – lapse` : "lapse";
    }, [program]);
    return (
        <>
            <Header view={view} switchTheme={switchTheme} />
            {fault && <Fault text={fault} />}
            <Warnings view={view} />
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
                    <TablePane view={view} />
                </main>
                <aside class="card" aria-label="Details">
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

function Fault({ text }: { text: string }) {
    return (
        <p class="fault" role="alert">
            {text}
        </p>
    );
}

export function App() {
    const [selection, select] = useSelection();
    const [theme, switchTheme] = useTheme();
    const { snapshot, fault, order } = useSnapshot(selection);
    const zones = snapshot?.zones;
    const found = useMemo(
        () => searchZones(zones ?? [], selection.search),
        [zones, selection.search],
    );
    const zone = useMemo(() => findZone(zones ?? [], selection.zone), [zones, selection.zone]);
    // Those that fill the frames, and then the largest, get the colours that differ most.
    useMemo(() => {
        if (!snapshot) return;
        for (const id of [...(snapshot.frames?.zones ?? []), ...snapshot.figures.zones.zone])
            turnOf(snapshot.zones[id]);
    }, [zones]);
    if (!snapshot)
        return fault ? <Fault text={fault} /> : <p class="empty">Reading the profile…</p>;
    const view: View = {
        ...snapshot,
        selection,
        select,
        order,
        theme,
        zone,
        found,
        cost: (value) => inScale(value, snapshot.measure.scale),
    };
    return <Panes view={view} switchTheme={switchTheme} fault={fault} />;
}
