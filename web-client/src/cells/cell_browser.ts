import { computed, effect, signal, untracked } from "@preact/signals";
import { Hierarchy, type CellDescription } from "../generated/query_pb";
import { Latest } from "../ui/kit";
import type { Workbench } from "../workbench";
import { CellTree, type TreePath } from "./cell_tree";
import { toReveal } from "../views/cells";
import { pointOut, spotlight } from "./spotlight";

/** The state of the Cells panel, which outlasts its being closed. Nothing is asked until it is first opened. */
export class CellBrowser {
  readonly filter = signal("");
  readonly tree: Latest<CellTree>;
  /** The row that the keyboard is on. */
  readonly path = signal<TreePath>([]);
  /** Of the chosen cell. */
  readonly description: Latest<CellDescription>;
  readonly chosen = signal<number | undefined>(undefined);

  private toHighlight: number | undefined;

  constructor(private readonly bench: Workbench) {
    const { calls, shownTop, layout } = bench.viewer;
    let opened = false;
    const wanted = computed(() => (opened ||= bench.panel.value === "cells"));
    let last: { id: string | undefined; tree: CellTree } | undefined;

    this.tree = new Latest(calls, () => {
      if (!wanted.value) return undefined;
      const id = layout.peek()?.id;
      const earlier = last?.id === id ? last?.tree : undefined;
      const loading = CellTree.load(
        (cell, offset, limit) => calls.call(Hierarchy.method.children, { cell, offset, limit }),
        earlier,
      );
      return loading.then(async (tree) => {
        const cell = shownTop.peek();
        if (!earlier && cell !== undefined) {
          const { path, entry } = await calls.call(Hierarchy.method.describe, { cell });
          if (entry) tree.setExpanded(tree.reveal(path), entry, true);
        }
        last = { id, tree };
        return tree;
      });
    });

    effect(() => {
      void calls.epoch.value;
      this.chosen.value = undefined;
      this.path.value = [];
    });
    this.description = new Latest(calls, (signal) => {
      const cell = this.chosen.value;
      void shownTop.value;
      return cell === undefined ? undefined : calls.call(Hierarchy.method.describe, { cell }, { signal });
    });

    effect(() => {
      const [cell, tree] = [toReveal.value, this.tree.answer.value];
      if (cell === undefined || !tree || this.tree.pending.value) return;
      toReveal.value = undefined;
      untracked(() => this.reveal(tree, cell));
    });
    effect(() => {
      const entry = this.description.answer.value?.entry;
      if (!entry || entry.cell !== this.toHighlight) return;
      this.toHighlight = undefined;
      if (entry.cell === shownTop.peek()) spotlight.value = undefined;
      else
        untracked(() =>
          pointOut(bench, { text: entry.name, of: { case: "cell", value: entry.cell }, count: entry.count }),
        );
    });
  }

  /** Describes a cell, and highlights its placements. */
  choose(cell: number): void {
    if (this.chosen.peek() === cell) this.description.refresh();
    this.chosen.value = this.toHighlight = cell;
  }

  private reveal(tree: CellTree, cell: number): void {
    this.bench.viewer.calls.call(Hierarchy.method.describe, { cell }).then(({ path }) => {
      this.filter.value = "";
      this.path.value = tree.reveal(path);
      this.choose(cell);
    }, this.bench.report);
  }
}
