// The boxes of a flame graph. A box finds its children only when it is wide enough to show them.
import type { Paths } from "./documents";

export interface Sums {
    total: number;
    self: number;
    calls: number;
}

/** A path's share in a box: `at` is the path that the box stands for, and `leaf` has the figures. */
interface Member {
    side: number;
    at: number;
    leaf: number;
}

export interface Box {
    zone: number;
    depth: number;
    start: number;
    width: number;
    parent?: Box;
    /** For the profile that gives the widths, and for the one that it is compared with. */
    sums: Sums[];
    members: Member[];
    children?: Box[];
}

interface Links {
    parent: Int32Array;
    /** The first path that is not below this one. */
    end: Int32Array;
}

function link({ depth }: Paths): Links {
    const parent = new Int32Array(depth.length);
    const end = new Int32Array(depth.length).fill(depth.length);
    const open: number[] = [];
    depth.forEach((level, at) => {
        for (const closed of open.splice(level)) end[closed] = at;
        parent[at] = open.at(-1) ?? -1;
        open.push(at);
    });
    return { parent, end };
}

export class Tree {
    readonly root: Box;
    readonly depth: number;
    private readonly links: Links[];

    /** Bottom-up, the first row is each zone's self figure, and below it is split among its callers. */
    constructor(
        private readonly sides: Paths[],
        readonly isBottomUp: boolean,
        private readonly combine: (a: number, b: number) => number,
    ) {
        this.links = sides.map(link);
        this.depth = sides[0].depth.reduce((most, depth) => Math.max(most, depth + 1), 0);
        this.root = this.newBox(0);
        sides.forEach((paths, side) => {
            this.root.members.push({ side, at: -1, leaf: -1 });
            this.root.sums[side].total = paths.inZones;
        });
        this.root.width = sides[0].inZones;
    }

    /** The widest first. */
    childrenOf(box: Box): Box[] {
        return (box.children ??= this.findChildren(box));
    }

    /** The box of the largest path that leads to a wanted zone. */
    find(isWanted: (zone: number) => boolean): Box | undefined {
        const { zone, self, total } = this.sides[0];
        const { parent } = this.links[0];
        const weights = this.isBottomUp ? self : total;
        // For each path, how many steps outward a wanted zone is. Top-down, only its own end counts.
        const steps = new Float64Array(zone.length);
        let best = -1;
        zone.forEach((id, at) => {
            const outer = this.isBottomUp && parent[at] >= 0 ? steps[parent[at]] : Infinity;
            steps[at] = isWanted(id) ? 0 : outer + 1;
            if (steps[at] === Infinity || !(weights[at] > 0)) return;
            const nearness = Math.sign(steps[best]) - Math.sign(steps[at]);
            if (best < 0 || (nearness || weights[at] - weights[best]) > 0) best = at;
        });
        const outward = [];
        for (let at = best; at >= 0; at = parent[at]) outward.push(zone[at]);
        const way = this.isBottomUp ? outward.slice(0, steps[best] + 1) : outward.reverse();
        let box = best < 0 ? undefined : this.root;
        for (const id of way) box &&= this.childrenOf(box).find((child) => child.zone === id);
        return box;
    }

    private newBox(zone: number, parent?: Box): Box {
        const sums = this.sides.map(() => ({ total: 0, self: 0, calls: 0 }));
        const depth = parent ? parent.depth + 1 : 0;
        return { zone, depth, start: 0, width: 0, parent, sums, members: [] };
    }

    private followMember({ side, at, leaf }: Member, visit: (member: Member) => void) {
        const { parent, end } = this.links[side];
        if (!this.isBottomUp) {
            const last = at < 0 ? end.length : end[at];
            for (let child = at + 1; child < last; child = end[child])
                visit({ side, at: child, leaf: child });
        } else if (at < 0) {
            for (let path = 0; path < end.length; path++) visit({ side, at: path, leaf: path });
        } else if (parent[at] >= 0) {
            visit({ side, at: parent[at], leaf });
        }
    }

    private findChildren(box: Box): Box[] {
        const byZone = new Map<number, Box>();
        const add = (member: Member) => {
            const paths = this.sides[member.side];
            const zone = paths.zone[member.at];
            let child = byZone.get(zone);
            if (!child) byZone.set(zone, (child = this.newBox(zone, box)));
            const sums = child.sums[member.side];
            const weights = this.isBottomUp ? paths.self : paths.total;
            sums.total = this.combine(sums.total, weights[member.leaf]);
            sums.self = this.combine(sums.self, paths.self[member.leaf]);
            sums.calls += paths.calls?.[member.leaf] ?? 0;
            child.members.push(member);
        };
        for (const member of box.members) this.followMember(member, add);
        const children = [...byZone.values()]
            .filter((child) => child.sums[0].total > 0)
            .sort((a, b) => b.sums[0].total - a.sums[0].total);
        // Maxima, and the typical totals of repeated runs, may add up to more than their parent's.
        const sum = children.reduce((all, child) => all + child.sums[0].total, 0);
        const scale = box.width / Math.max(sum, box.sums[0].total);
        let start = box.start;
        for (const child of children) {
            child.start = start;
            child.width = child.sums[0].total * scale;
            start += child.width;
        }
        return children;
    }
}
