// What other features can do with cells.

import { signal } from "@preact/signals";
import { Hierarchy } from "../generated/query_pb";
import { shortened } from "../format";
import { currentPlace, goToPlace, type Place } from "./places";
import { notFound } from "../model/subject";
import type { Workbench } from "../workbench";

/** The top cells that the user has gone down from, outermost first, each as it was left. */
export const trail = signal<readonly Place[]>([]);

/** A cell that the tree is to unfold to and choose. The tree clears it. */
export const toReveal = signal<number | undefined>(undefined);

/** Shows a cell by itself. The breadcrumb leads back. */
export function showAsTop(bench: Workbench, name: string): void {
  const { viewer } = bench;
  const from = currentPlace(bench);
  const visited = trail.peek().find(({ topCell }) => topCell === name);
  if (from.topCell === name) return;
  if (visited) {
    void goToPlace(bench, visited);
    return;
  }
  const before = trail.peek();
  viewer.viewport.rig.steer();
  viewer.choose({ topCell: name }).then(() => {
    const subject = viewer.subject.peek();
    const isOutermost = viewer.layout.peek()?.info.topCells.some((top) => top.name === name);
    if (subject.topCell === name) trail.value = isOutermost ? [] : [...before, from];
    else if (subject.topCell === from.topCell) bench.warn(notFound({ ...subject, topCell: name }, subject).join(" "));
  }, bench.report);
}

/** Opens the tree at a cell, and highlights its placements. */
export function revealCell(bench: Workbench, name: string): void {
  bench.viewer.calls.call(Hierarchy.method.resolve, { names: [name] }).then(({ cells: [found] }) => {
    if (!found) bench.warn(`The layout has no cell “${shortened(name)}”.`);
    else [bench.panel.value, toReveal.value] = ["cells", found.cell];
  }, bench.report);
}

export function setCellHidden(bench: Workbench, name: string, hidden: boolean): void {
  const others = (names: readonly string[]) => names.filter((other) => other !== name);
  bench.viewer
    .choose(({ hiddenCells }) => ({ hiddenCells: [...others(hiddenCells), ...(hidden ? [name] : [])] }))
    .catch(bench.report);
}
