// Small pieces that several panes use.
import type { Zone } from "../data/zones";
import type { Pane } from "../view";

export type Fact = [name: string, value: string];

export interface Description {
    title: string;
    facts: Fact[];
}

export function Swatch({ colour }: { colour: string }) {
    return <span class="swatch" style={{ background: colour }} />;
}

export function ZoneButton({ view, zone }: Pane & { zone: Zone }) {
    if (zone.id === 0) return <span class="zone muted">{zone.label}</span>;
    return (
        <button
            class="zone"
            title={zone.fullName}
            onClick={() => view.select({ zone: zone.label })}
        >
            <Swatch colour={view.theme.zone(zone)} />
            {zone.label}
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
