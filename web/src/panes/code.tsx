// The selected zone's source lines or instructions, with their shares of its self figure.
import { useLayoutEffect, useRef } from "preact/hooks";
import type { ListingRow } from "../data/documents";
import type { Pane } from "../view";
import { Choice } from "../widgets/parts";

const FORMS = [
    { key: "", label: "Source" },
    { key: "instructions", label: "Instructions" },
];

function Row({ kind, isHot, self, share, called, where, text, inlined }: ListingRow) {
    return (
        <tr class={isHot ? `${kind} hot` : kind}>
            <td>{self}</td>
            <td class="meter" style={{ "--part": share || "0%" }}>
                {share}
            </td>
            <td class="muted">{called}</td>
            <td class="muted">{where}</td>
            <td>
                {text}
                {inlined && <span class="muted">{`  inlined ${inlined}`}</span>}
            </td>
        </tr>
    );
}

export function CodePane({ view }: Pane) {
    const { zone, selection, select } = view;
    // Another zone's is still here while this one's is on its way.
    const listing = view.listing?.zone === zone?.id ? view.listing : undefined;
    const body = useRef<HTMLTableSectionElement>(null);
    const turn = useRef(0);
    const { source = [], instructions = [], notes = [] } = listing ?? {};
    const hasBoth = source.length > 0 && instructions.length > 0;
    const showsSource = hasBoth ? selection.form === "" : source.length > 0;
    const rows = showsSource ? source : instructions;
    const hot = [...rows.keys()]
        .filter((at) => rows[at].isHot && (showsSource || rows[at].kind === "instruction"))
        .sort((a, b) => parseFloat(rows[b].share) - parseFloat(rows[a].share));

    function goTo(rank: number) {
        const row = body.current?.rows.item(hot[(turn.current = rank) % hot.length] ?? 0);
        body.current?.querySelector("[aria-current]")?.removeAttribute("aria-current");
        if (hot.length > 0) row?.setAttribute("aria-current", "true");
        row?.scrollIntoView({ block: "center", inline: "start" });
    }
    useLayoutEffect(() => goTo(0), [listing?.zone, showsSource]);

    if (view.stretch)
        return (
            <p class="empty">
                A stretch has no figures of lines.{" "}
                <button onClick={() => select({ stretch: "" })}>Show the whole run</button>
            </p>
        );
    if (!zone) return <p class="empty">Select a zone in the table to see its code.</p>;
    return (
        <>
            <div class="tools">
                {hot.length > 1 && (
                    <button onClick={() => goTo(turn.current + 1)}>Next hottest</button>
                )}
                {hasBoth && (
                    <Choice
                        name="Form"
                        choices={FORMS}
                        value={selection.form}
                        onChange={(form) => select({ form })}
                    />
                )}
            </div>
            <div class="code">
                {notes.map((note) => (
                    <p class="warnings">note: {note}</p>
                ))}
                <div tabIndex={0} hidden={rows.length === 0}>
                    <table aria-label="Code">
                        <thead>
                            <tr>
                                {["self", "% of self", "in calls", "", ""].map((heading) => (
                                    <th>{heading}</th>
                                ))}
                            </tr>
                        </thead>
                        <tbody ref={body} class={showsSource ? "" : "mixed"}>
                            {rows.map(Row)}
                        </tbody>
                    </table>
                </div>
            </div>
        </>
    );
}
