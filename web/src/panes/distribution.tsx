// How long a zone's calls took, as bars on a logarithmic axis.
import type { Zone } from "../data/documents";
import { count, plural } from "../quantity";
import type { Pane } from "../view";

const MOST_BARS = 40;
/** The profile's own buckets are up to a sixteenth wide, and finer bars would show as a comb. */
const MOST_BARS_IN_A_DOUBLING = 6;
const FEWEST_BARS = 12;

interface Bar {
    from: number;
    to: number;
    calls: number;
}

function gather(groups: [time: number, calls: number][]): Bar[] {
    const place = (time: number) => Math.log2(Math.max(time, 1));
    const low = place(groups[0][0]);
    const doublings = place(groups[groups.length - 1][0]) - low;
    const step = Math.max(doublings / (MOST_BARS - 1), 1 / MOST_BARS_IN_A_DOUBLING);
    const needed = Math.round(doublings / step) + 1;
    const padding = Math.max(Math.ceil((FEWEST_BARS - needed) / 2), 0);
    const bars = Array.from({ length: needed + 2 * padding }, (_, i) => ({
        from: 2 ** (low + (i - padding - 0.5) * step),
        to: 2 ** (low + (i - padding + 0.5) * step),
        calls: 0,
    }));
    for (const [time, calls] of groups)
        bars[padding + Math.round((place(time) - low) / step)].calls += calls;
    return bars;
}

interface Props extends Pane {
    zone: Zone;
    durations: (number | null)[];
}

export function Distribution({ view, zone, durations }: Props) {
    const groups: [number, number][] = [];
    let tooFine = 0;
    for (let i = 0; i < durations.length; i += 2) {
        const [time, calls] = [durations[i], durations[i + 1] ?? 0];
        if (time === null) tooFine += calls;
        else groups.push([time, calls]);
    }
    const note = tooFine > 0 && (
        <p class="muted">{plural(tooFine, "call")} took less than a tick of the clock.</p>
    );
    if (groups.length === 0) return <>{note}</>;
    const bars = gather(groups);
    const most = Math.max(...bars.map(({ calls }) => calls));
    const [from, to] = [bars[0].from, bars[bars.length - 1].to];
    return (
        <>
            <div class="histogram">
                {bars.map((bar) => (
                    <div
                        title={`${view.cost(bar.from)} to ${view.cost(bar.to)}: ${count(bar.calls)}`}
                    >
                        {bar.calls > 0 && (
                            <div
                                style={{
                                    height: `${(100 * bar.calls) / most}%`,
                                    background: view.theme.zone(zone),
                                }}
                            />
                        )}
                    </div>
                ))}
            </div>
            <div class="axis muted">
                {[from, Math.sqrt(from * to), to].map((time) => (
                    <span>{view.cost(time)}</span>
                ))}
            </div>
            {note}
        </>
    );
}
