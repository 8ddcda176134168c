// Small pieces that several panes use.
import type { ComponentChildren } from "preact";
import type { Label, Zone } from "../data/documents";
import { labelInWords } from "../data/labels";
import { splitName } from "../data/names";
import { count } from "../quantity";
import type { Pane } from "../view";

export type Fact = [name: string, value: string];

export interface Description {
    title: string;
    facts: Fact[];
}

export function factsOfLabel({ text = "", value = "" }: Label): Fact[] {
    return [
        ["text", text],
        ["value", value],
    ];
}

/** On a line of its own, if there is one. */
export function LabelLine({ label }: { label: Label }) {
    const words = labelInWords(label);
    return words ? (
        <span class="call-label" title={words}>
            {words}
        </span>
    ) : null;
}

export function Swatch({ colour }: { colour: string }) {
    return <span class="swatch" style={{ background: colour }} />;
}

/** Where room is short, its scopes give way before its own name. */
export function ZoneName({ zone }: { zone: Zone }) {
    const [scopes, own] = splitName(zone.label);
    return (
        <span class="label">
            {scopes && (
                <span class="scopes">
                    <bdi dir="ltr">{scopes}</bdi>
                </span>
            )}
            <span class="own">{own}</span>
        </span>
    );
}

export function ZoneButton({ view, zone }: Pane & { zone: Zone }) {
    if (zone.id === 0) return <span class="zone muted">{zone.label}</span>;
    return (
        <button
            class="zone"
            title={zone.fullName || zone.label}
            onClick={() => view.select({ zone: zone.key })}
        >
            <Swatch colour={view.theme.zone(zone)} />
            <ZoneName zone={zone} />
        </button>
    );
}

interface SwitchProps {
    title?: string;
    onClick: () => void;
    children: ComponentChildren;
}

/** A button that turns into its opposite, so that a double click must count as one. */
export function Switch({ title, onClick, children }: SwitchProps) {
    return (
        <button title={title} onClick={(event) => event.detail < 2 && onClick()}>
            {children}
        </button>
    );
}

/** Facts without a value are left out. */
export function Facts({ facts }: { facts: Fact[] }) {
    return (
        <dl class="facts">
            {facts
                .filter(([, value]) => value !== "")
                .map(([name, value]) => (
                    <div>
                        <dt>{name}</dt>
                        <dd>{value}</dd>
                    </div>
                ))}
        </dl>
    );
}

interface ListProps<Item> {
    label: string;
    headings: string[];
    items: Item[];
    most: number;
    cells: (item: Item, at: number) => ComponentChildren;
}

/** A small table, which counts the rows that it leaves out. */
export function List<Item>({ label, headings, items, most, cells }: ListProps<Item>) {
    return (
        <table class="list" aria-label={label}>
            <thead>
                <tr>
                    {headings.map((heading) => (
                        <th>{heading}</th>
                    ))}
                </tr>
            </thead>
            <tbody>
                {items.slice(0, most).map((item, at) => (
                    <tr>{cells(item, at)}</tr>
                ))}
                {items.length > most && (
                    <tr>
                        <td class="muted">and {count(items.length - most)} more</td>
                    </tr>
                )}
            </tbody>
        </table>
    );
}

interface ChoiceProps {
    name: string;
    choices: { key: string; label: string }[];
    value: string;
    onChange: (key: string) => void;
}

/** It shows only the value that it is given, and one that is not among the choices as the first. */
export function Choice({ name, choices, value, onChange }: ChoiceProps) {
    const shown = (choices.find(({ key }) => key === value) ?? choices[0]).key;
    return (
        <select
            aria-label={name}
            value={shown}
            onChange={({ currentTarget }) => onChange(currentTarget.value)}
        >
            {choices.map(({ key, label }) => (
                <option key={key} value={key}>
                    {label}
                </option>
            ))}
        </select>
    );
}

/** Beside a point of the window, on the side that has more room. */
export function Tip({ x, y, title, facts }: Description & { x: number; y: number }) {
    const style = {
        ...(x < innerWidth * 0.6 ? { left: x + 14 } : { right: innerWidth - x + 14 }),
        ...(y < innerHeight * 0.7 ? { top: y + 14 } : { bottom: innerHeight - y + 14 }),
    };
    return (
        <div class="tip" role="status" style={style}>
            <strong>{title}</strong>
            <Facts facts={facts} />
        </div>
    );
}
