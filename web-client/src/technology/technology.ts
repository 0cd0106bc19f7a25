// Which stack and connectivity the page uses: the layout's, the user's own edit of it, or one that came with a view.

import { equals } from "@bufbuild/protobuf";
import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { Role } from "../generated/diecast_pb";
import {
  LayoutTechnologySchema,
  Technologies,
  TechnologySchema,
  type LayoutTechnology,
  type Technology,
  type TechnologyProblem,
} from "../generated/technology_pb";
import type { View } from "../generated/view_pb";
import { browserStore } from "../storage";
import { messageOf } from "../format";
import { Latest } from "../ui/kit";
import type { Restoring, Workbench } from "../workbench";
import { readTechnologyText, technologyText } from "../views/technology_text";
import { oneForEach } from "../one_for_each";

export const PANEL_ID = "stack";

export type EditorTab = "heights" | "connections";

export const same = (one?: Technology, other?: Technology): boolean =>
  one === other || (one !== undefined && other !== undefined && equals(TechnologySchema, one, other));

export class TechnologyState {
  /** In force, and absent until known. It changes only with its content, and after the `Show` that names it. */
  readonly current = signal<Technology | undefined>(undefined);
  readonly ofLayout: Latest<LayoutTechnology>;
  /** Everybody's. */
  readonly shared = computed(() => {
    const answer = this.ofLayout.answer.value;
    return answer?.saved && !answer.savedIsOutdated ? answer.saved : answer?.ofFiles;
  });
  /** The user's last edit, which this browser keeps even while it shows another. */
  readonly own = signal<Technology | undefined>(undefined);
  /** What the page uses in place of `shared`. The server has checked it. */
  readonly special = signal<Technology | undefined>(undefined);
  /** Of the file that the user last loaded. */
  readonly fileProblems = signal<readonly TechnologyProblem[] | undefined>(undefined);
  readonly tab = signal<EditorTab>("heights");
  readonly isOwner = computed(() => this.bench.viewer.layout.value?.info.role === Role.OWNER);

  /** Holds the format's version. */
  private readonly storeKey = computed(() => {
    const id = this.bench.viewer.layout.value?.id;
    return id === undefined ? undefined : `technology.1.${id}`;
  });
  /** The last choice, which is ahead of `special` while the server checks it. */
  private choice: { readonly technology?: Technology | undefined } = {};

  constructor(readonly bench: Workbench) {
    const { viewer } = bench;
    const { calls } = viewer;
    this.ofLayout = new Latest(calls, (signal) => calls.call(Technologies.method.getTechnology, {}, { signal }));
    calls.on(LayoutTechnologySchema, (news) => (this.ofLayout.answer.value = news));

    effect(() => {
      const key = this.storeKey.value;
      untracked(() => this.openLayout(key));
    });
    effect(() => {
      const wanted = this.special.value ?? this.shared.value;
      const named = same(wanted, this.ofLayout.answer.value?.ofFiles) ? undefined : wanted;
      if (!same(named, viewer.technology.peek())) viewer.technology.value = named;
      queueMicrotask(() => {
        if (!same(wanted, this.current.peek())) this.current.value = wanted;
      });
    });
  }

  /** Takes one that the server has checked, or nothing for the layout's. */
  keep(technology: Technology | undefined): void {
    const own = same(technology, this.shared.peek()) ? undefined : technology;
    this.choice = { technology: own };
    batch(() => (this.own.value = this.special.value = own));
    const key = this.storeKey.peek();
    if (key === undefined) return;
    if (!own) browserStore.remove(key);
    else if (!browserStore.set(key, technologyText(own)))
      this.bench.warn("This browser cannot keep the stack. Save it as a file before you leave.");
  }

  /** Shows one without making it the user's own. A later choice overtakes it. Rejects if it is not valid. */
  async use(technology: Technology | undefined): Promise<void> {
    const choice = (this.choice = { technology });
    if (same(technology, this.special.peek())) return;
    if (technology) await this.bench.viewer.calls.call(Technologies.method.checkTechnology, { technology });
    if (choice === this.choice) this.special.value = technology;
  }

  /** Makes it everybody's, or with nothing goes back to the layout's files. For the owner. */
  async share(technology: Technology | undefined): Promise<void> {
    const answer = await this.bench.viewer.calls.call(Technologies.method.saveTechnology, { technology });
    batch(() => {
      this.ofLayout.answer.value = answer;
      this.keep(undefined);
    });
  }

  /** A view that looks the same with any technology leaves the user's own in force, unless it is a leader's. */
  async restore(view: View, how?: Restoring): Promise<string[]> {
    const own = this.own.peek();
    const matters = view.space !== undefined || Boolean(view.nets?.marks.length) || how?.camera === false;
    const wanted = view.technology ?? (matters ? undefined : own);
    const setsAside = own && same(own, this.choice.technology) && !same(own, wanted);
    try {
      await this.use(wanted);
    } catch (error) {
      return [`Its layer stack could not be used: ${messageOf(error)}`];
    }
    if (setsAside)
      this.bench.say("This view has another layer stack.", { label: "Use mine", run: () => this.useOwn() });
    return [];
  }

  useOwn(): void {
    this.use(this.own.peek()).catch(this.bench.report);
  }

  private openLayout(key: string | undefined): void {
    batch(() => {
      this.ofLayout.answer.value = this.special.value = this.fileProblems.value = undefined;
      this.own.value = key === undefined ? undefined : readTechnologyText(browserStore.get(key) ?? "");
    });
    this.useOwn();
  }
}

export const technologyOf = oneForEach((bench: Workbench) => new TechnologyState(bench));

export function openStackEditor(bench: Workbench, tab: EditorTab): void {
  technologyOf(bench).tab.value = tab;
  bench.panel.value = PANEL_ID;
}
