// The counters: for each, its value at the moment that is shown, its range, and its plot.
import { useMemo, useState } from "preact/hooks";
import { keyOf, seriesOf } from "../data/counters";
import type { Counter } from "../data/documents";
import { count, digitsToTellApart, plural, real } from "../quantity";
import { type Pane, framesOfMoment, nameOfMoment } from "../view";
import { Plot, isNoNumber } from "./counter_plot";

const MOST_PLOTS = 64;

function CounterRow({ view, counter, hasPlot }: Pane & { counter: Counter; hasPlot: boolean }) {
    const { frames, frame: picked, changes, scopes } = view;
    const [hovered, setHovered] = useState<number>();
    const series = useMemo(() => seriesOf(view, counter), [counter, frames, picked, changes]);
    const { by, points } = series;
    const [last, min, max] = [counter.last, counter.min, counter.max].map(Number);
    const digits = useMemo(
        () => digitsToTellApart([last, min, max, ...points.map((point) => point.last)]),
        [points],
    );
    const text = (value: number | null) => (value === null ? "not set" : real(value, digits));
    const isByFrame = by === "frame";
    const frame = (isByFrame ? framesOfMoment(view)?.[1] : undefined) ?? 0;
    const point =
        hovered === undefined
            ? points.find(({ place }) => frame && place === frame)
            : points.at(hovered);
    const noNumbers = points.filter((one) => !one.isHeld && isNoNumber(one));
    return (
        <section class="counter" aria-label={counter.name}>
            <div>
                <h3 title={counter.name}>{counter.name}</h3>
                {scopes.processes.length > 1 && (
                    <p class="muted">{scopes.processes[counter.process].label}</p>
                )}
                <p>
                    <strong>{text(point ? point.last : last)}</strong>{" "}
                    <span class="muted">
                        {point && isByFrame && `in frame ${count(point.place)}`}
                        {point && by === "change" && `at ${view.time(point.place)}`}
                        {point &&
                            point.min < point.max &&
                            ` (${text(point.min)} to ${text(point.max)})`}
                        {!point && nameOfMoment(view) && "at the end of the run"}
                    </span>
                </p>
                {min <= max && (
                    <p class="muted">
                        from {text(min)} to {text(max)}
                    </p>
                )}
                {noNumbers.length > 0 && (
                    <p class="worse">
                        {[...new Set(noNumbers.map((one) => text(one.last)))].join(" or ")} in{" "}
                        {plural(noNumbers.length, by === "change" ? "place" : by)}
                    </p>
                )}
            </div>
            {hasPlot && points.length > 1 && (
                <Plot view={view} {...series} frame={frame} onHover={setHovered} />
            )}
        </section>
    );
}

export function CountersPane({ view }: Pane) {
    const { overview, processes } = view;
    const counters = overview.counters.filter(
        ({ process }) => processes.length > 1 || overview.processes[process] === processes[0],
    );
    if (counters.length === 0)
        return (
            <p class="empty">
                There are no counters here. Watch a value with{" "}
                <code>LAPSE_COUNTER("name", value)</code>.
            </p>
        );
    return (
        <div class="counters">
            {counters.map((counter, i) => (
                <CounterRow
                    key={keyOf(overview, counter)}
                    view={view}
                    counter={counter}
                    hasPlot={i < MOST_PLOTS}
                />
            ))}
        </div>
    );
}
