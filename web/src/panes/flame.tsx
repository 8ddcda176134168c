// The flame graph: top-down, bottom-up, or coloured by the change from an earlier profile.
import { useMemo } from "preact/hooks";
import { Chart } from "../charts/chart";
import { FlameScene } from "../charts/flame_scene";
import { Tree } from "../data/tree";
import { parseRange, rangeText } from "../selection";
import type { Pane } from "../view";
import { Choice, Swatch } from "../widgets/parts";
import { verdictsOf } from "./columns";

const WIDTHS = [
    { key: "", label: "Widths after" },
    { key: "before", label: "Widths before" },
];

function Comparison({ view }: Pane) {
    const { theme, selection, select } = view;
    return (
        <>
            <span class="scale muted">
                half
                <span>
                    {[-1, -0.5, 0, 0.5, 1].map((amount) => (
                        <Swatch colour={theme.change(amount)} />
                    ))}
                </span>
                double; noise is grey
            </span>
            <Choice
                name="Widths"
                choices={WIDTHS}
                value={selection.widths}
                onChange={(widths) => select({ widths, zoom: "" })}
            />
        </>
    );
}

export function FlamePane({ view }: Pane) {
    const { figures, measure, selection, select } = view;
    const { before } = figures;
    const isBottomUp = selection.pane === "bottom-up";
    const afterSide = before && selection.widths === "before" ? 1 : 0;
    const tree = useMemo(() => {
        const sides = before ? [figures.paths, before.paths] : [figures.paths];
        const combine = measure.isMaximum ? Math.max : (a: number, b: number) => a + b;
        return new Tree(afterSide ? sides.reverse() : sides, isBottomUp, combine);
    }, [figures, afterSide, isBottomUp]);
    const verdicts = useMemo(
        () =>
            verdictsOf(figures.zones).set(0, figures.comparison?.isWholeWithinNoise ? "noise" : ""),
        [figures],
    );
    const scene = useMemo(() => new FlameScene(tree, view, afterSide, verdicts), [tree, view]);
    // The address holds parts of the whole, which keep their meaning while a live profile grows.
    const whole = scene.extent[1];
    const [from, to] = parseRange(selection.zoom) ?? [0, 1];
    return (
        <>
            <div class="tools">
                {selection.zoom && <button onClick={() => select({ zoom: "" })}>Reset zoom</button>}
                {before && <Comparison view={view} />}
            </div>
            {whole === 0 ? (
                <p class="empty">No zone has any {measure.name} here.</p>
            ) : (
                <Chart
                    view={view}
                    label="Flame graph"
                    scene={scene}
                    range={[from * whole, to * whole]}
                    onRange={(range) => {
                        const isPart = range && range[1] - range[0] < whole;
                        const zoom = isPart ? rangeText([range[0] / whole, range[1] / whole]) : "";
                        select({ zoom });
                    }}
                />
            )}
        </>
    );
}
