// Lists of single calls to step through: those whose labels the search finds, and a zone's slowest.
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Find } from "../data/documents";
import { MOST_FINDS } from "../data/finds";
import { labelInWords } from "../data/labels";
import { count } from "../quantity";
import { parseRange, rangeText } from "../selection";
import { type Pane, type View, findsToStep, isSampled, nameOfMoment, pickedFind } from "../view";
import { Alert } from "./status";

/** A message has no length, so this part of the run is shown around it, unless less is already. */
const PART_AROUND_MESSAGE = 1 / 50;

export function goToFind(view: View, find: Find) {
    const { thread, slowCall, from, to } = find;
    const { overview, selection, tracks = [] } = view;
    const run = tracks.reduce((last, track) => Math.max(last, track.to), 0);
    const [low, high] = parseRange(selection.range) ?? [0, Infinity];
    const margin = (to - from) / 4 || Math.min(high - low, run * PART_AROUND_MESSAGE) / 2 || 1;
    const slow = overview.slowCalls.find((one) => one.thread === thread && one.item === slowCall);
    view.select({
        ...{ frame: "", slow: slow?.key ?? "", call: find.key },
        ...(slow && { stretch: "" }),
        range: rangeText([from - margin, to + margin]),
    });
}

function step(view: View, finds: Find[], by: number) {
    const at = finds.findIndex(({ key }) => key === view.selection.call);
    const next = at < 0 ? 0 : at + by;
    if (next >= 0 && next < Math.min(finds.length, MOST_FINDS)) goToFind(view, finds[next]);
}

export function stepThroughFinds(view: View, by: number) {
    step(view, findsToStep(view), by);
}

interface Props extends Pane {
    title: string;
    finds: Find[];
    /** A row's words, and its figure. */
    cells: (find: Find) => [string, string];
}

function FindList({ view, title, finds, cells }: Props) {
    const list = useRef<HTMLDivElement>(null);
    const listed = finds.slice(0, MOST_FINDS);
    const at = listed.findIndex(({ key }) => key === pickedFind(view)?.key);
    const amount = `${finds.length > MOST_FINDS ? "the first " : ""}${count(listed.length)}`;
    useLayoutEffect(() => list.current?.children[at]?.scrollIntoView({ block: "nearest" }), [at]);
    return (
        <section class="finds" aria-label={title}>
            <header>
                <h3>{title}</h3>
                <span class="muted">{at < 0 ? amount : `${at + 1} of ${amount}`}</span>
                <span class="spacer" />
                <button
                    aria-label="Previous"
                    disabled={at <= 0}
                    onClick={() => step(view, finds, -1)}
                >
                    ↑
                </button>
                <button
                    aria-label="Next"
                    disabled={at + 1 >= listed.length}
                    onClick={() => step(view, finds, 1)}
                >
                    ↓
                </button>
            </header>
            {nameOfMoment(view) && <p class="muted">Of the whole timeline.</p>}
            <div ref={list} class="calls">
                {listed.map((find, i) => {
                    const [words, figure] = cells(find);
                    return (
                        <button
                            aria-pressed={i === at}
                            title={`${words}\n${view.overview.threads[find.thread].label}`}
                            onClick={() => goToFind(view, find)}
                        >
                            <span class="words">{words}</span> <span>{figure}</span>
                        </button>
                    );
                })}
            </div>
        </section>
    );
}

export function Matches({ view }: Pane) {
    const { matches, zones, time, found } = view;
    if (matches?.fault) return <Alert text={`The trace was not searched. ${matches.fault}`} />;
    if (matches?.isPending) return <p class="muted">Searching the labels and messages…</p>;
    if (!matches || (matches.finds.length === 0 && found?.includes(true))) return null;
    if (matches.finds.length === 0)
        return <p class="muted whole-name">No label or message has “{matches.search}”.</p>;
    return (
        <FindList
            view={view}
            title="Labels and messages"
            finds={matches.finds}
            cells={(find) => {
                const words = labelInWords(find);
                if (find.isMessage) return [words, `at ${time(find.from)}`];
                const name = zones[find.zone].label;
                return [find.isWait ? name : `${words} · ${name}`, time(find.to - find.from)];
            }}
        />
    );
}

export function SlowestCalls({ view }: Pane) {
    const { slowest, zone, time } = view;
    if (!slowest?.finds.length || slowest.zone !== zone?.id) return null;
    const calls = view.measure.isTraced ? "Slowest calls" : "Slowest kept calls";
    return (
        <FindList
            view={view}
            title={isSampled(view, slowest.finds[0].thread) ? "Longest stretches" : calls}
            finds={slowest.finds}
            cells={(find) => [
                (!find.isWait && labelInWords(find)) || `at ${time(find.from)}`,
                time(find.to - find.from),
            ]}
        />
    );
}
