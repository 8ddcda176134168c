// A flame graph as a scene: the root is the top row, and a box is as wide as its total.
import type { Box, Tree } from "../data/tree";
import { briefName } from "../data/names";
import { count, growth, share } from "../quantity";
import { type View, fillOf } from "../view";
import type { Fact } from "../widgets/parts";
import { type Painter, ROW_HEIGHT, type Viewport } from "./painter";
import type { Direction, Range, Scene } from "./scene";

/** Siblings that are narrower than this are drawn as one. */
const NARROWEST_BOX = 2;
/** A change by this factor, either way, has the strongest colour. */
const STRONGEST_CHANGE = 2;

const endOf = (box: Box) => box.start + box.width;

export class FlameScene implements Scene<Box> {
    readonly extent: Range;
    readonly height: number;
    readonly heading = 0;
    readonly subject: Tree;

    /** `afterSide` is which of a box's sums is the later profile's, if there are two. */
    constructor(
        private readonly tree: Tree,
        private readonly view: View,
        private readonly afterSide: number,
        private readonly verdicts: Map<number, string>,
    ) {
        this.subject = tree;
        this.extent = [0, endOf(tree.root)];
        this.height = (tree.depth + 1) * ROW_HEIGHT;
    }

    draw(painter: Painter, { from, to, scale, top, height }: Viewport) {
        const waiting = [this.tree.root];
        for (let box; (box = waiting.pop());) {
            const y = box.depth * ROW_HEIGHT;
            if (y + ROW_HEIGHT > top)
                painter.box(box.start, endOf(box), y, this.fill(box), box.zone);
            if (y + ROW_HEIGHT > top + height) continue;
            const children = this.tree.childrenOf(box);
            for (const child of children) {
                if (child.start >= to) break;
                if (child.width * scale >= NARROWEST_BOX) {
                    if (endOf(child) > from) waiting.push(child);
                    continue;
                }
                const end = endOf(children[children.length - 1]);
                if (end > from && (end - child.start) * scale >= 0.5)
                    painter.box(child.start, end, y + ROW_HEIGHT, this.view.theme.plain);
                break;
            }
        }
        painter.flush();
    }

    itemAt(position: number, y: number): Box | undefined {
        let box: Box | undefined = this.tree.root;
        while (box && (box.depth + 1) * ROW_HEIGHT <= y)
            box = this.tree
                .childrenOf(box)
                .find((child) => child.start <= position && position < endOf(child));
        return box;
    }

    firstItem({ from, to }: Viewport) {
        return this.itemAt(from + (to - from) / 1000, ROW_HEIGHT) ?? this.tree.root;
    }

    neighbour(box: Box, direction: Direction): Box | undefined {
        if (direction === "up") return box.parent;
        if (direction === "down") return this.tree.childrenOf(box).at(0);
        const siblings = box.parent?.children ?? [];
        return siblings[siblings.indexOf(box) + (direction === "left" ? -1 : 1)];
    }

    find(isWanted: (zone: number) => boolean, viewport?: Viewport): Box | undefined {
        const isDrawn = (box: Box) =>
            viewport &&
            box.width * viewport.scale >= NARROWEST_BOX &&
            box.start < viewport.to &&
            endOf(box) > viewport.from;
        let best: Box | undefined;
        for (let box, waiting = [this.tree.root]; (box = waiting.pop());) {
            if (!isWanted(box.zone)) waiting.push(...this.tree.childrenOf(box).filter(isDrawn));
            else if (box.width > (best?.width ?? 0)) best = box;
        }
        return best ?? this.tree.find(isWanted);
    }

    placeOf(box: Box) {
        return { from: box.start, to: endOf(box), y: box.depth * ROW_HEIGHT, zone: box.zone };
    }

    describe(box: Box) {
        const { cost, zones, figures } = this.view;
        const { total, self, calls } = box.sums[0];
        const title = box.zone === 0 ? "all zones" : zones[box.zone].label;
        if (box.sums.length > 1) {
            const [before, after] = this.totals(box);
            const facts: Fact[] = [
                ["before", cost(before)],
                ["after", cost(after)],
                ["change", growth(before, after)],
                [
                    box.zone === 0 ? "verdict" : "the zone's verdict",
                    this.verdicts.get(box.zone) ?? "",
                ],
            ];
            return { title, facts };
        }
        const isPath = box.zone !== 0 && !this.tree.isBottomUp;
        const facts: Fact[] = [
            [this.tree.isBottomUp ? this.selfTitle(box) : "total", cost(total)],
            ["share", share(total, figures.whole)],
            ["self", isPath ? cost(self) : ""],
            ["calls", isPath && calls > 0 ? count(calls) : ""],
        ];
        return { title, facts };
    }

    private selfTitle(box: Box): string {
        let leaf = box;
        while (leaf.parent?.parent) leaf = leaf.parent;
        return leaf === box ? "self" : `self of ${briefName(this.view.zones[leaf.zone].label)}`;
    }

    private totals({ sums, parent }: Box): [before: number, after: number] {
        const { comparison } = this.view.figures;
        if (comparison && !parent) return comparison.wholes;
        return [sums[1 - this.afterSide].total, sums[this.afterSide].total];
    }

    private fill(box: Box): string {
        const { theme, found } = this.view;
        if (box.sums.length === 1 || (found && !found[box.zone]))
            return box.zone === 0 ? theme.plain : fillOf(this.view, box.zone);
        if (this.verdicts.get(box.zone) === "noise") return theme.change(0);
        const [before, after] = this.totals(box);
        return theme.change(Math.log(after / before) / Math.log(STRONGEST_CHANGE));
    }
}
