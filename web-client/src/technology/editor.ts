import { batch, computed, signal } from "@preact/signals";
import {
  Technologies,
  WriteTechnologyRequest_Format as Format,
  type Technology,
  type TechnologyProblem,
} from "../generated/technology_pb";
import { messageOf } from "../format";
import { counted, saveBlob, shortened } from "../ui/kit";
import type { Workbench } from "../workbench";
import { openStackEditor, same, technologyOf, type TechnologyState } from "./technology";

const MAX_UNDO = 100;
const MAX_FILE_MB = 4;

export type Change = (technology: Technology) => Technology;

/** Changes show in the panel at once, and take effect when the server has checked them. */
export class Editor {
  readonly state: TechnologyState;
  readonly shown = computed(() => this.draft.value ?? this.state.special.value ?? this.state.shared.value);
  /** The index of the slab whose form is open, or -1 for the substrate. */
  readonly chosen = signal<number | undefined>(undefined);
  readonly earlier = signal<readonly Technology[]>([]);
  /** What the server had to say of the last change, though it took it. */
  readonly remarks = signal<readonly TechnologyProblem[]>([]);

  private readonly draft = signal<Technology | undefined>(undefined);
  private queue = Promise.resolve();
  private lastGesture: string | undefined;

  constructor(readonly bench: Workbench) {
    this.state = technologyOf(bench);
  }

  /** Rejects, and changes nothing, if the result is not valid. Changes in a row with one `gesture` are undone as one. */
  async edit(change: Change, gesture?: string): Promise<void> {
    const before = this.shown.peek();
    const draft = before && change(before);
    if (!before || !draft || same(before, draft)) return;
    this.draft.value = draft;
    const checking = this.queue.then(() => this.check(draft, gesture));
    this.queue = checking.catch(() => undefined);
    await checking;
  }

  /** For a control that has no place of its own for a refusal. */
  readonly change = (change: Change, gesture?: string): void => {
    this.edit(change, gesture).catch((error: unknown) => this.bench.warn(messageOf(error)));
  };

  readonly undo = (): void => {
    const last = this.earlier.peek().at(-1);
    if (!last) return;
    batch(() => {
      this.earlier.value = this.earlier.peek().slice(0, -1);
      this.lastGesture = this.draft.value = this.state.fileProblems.value = undefined;
      this.remarks.value = [];
      this.state.keep(last);
    });
  };

  /** Back to the layout's. */
  reset(): void {
    batch(() => {
      this.chosen.value = this.state.fileProblems.value = undefined;
      this.adopt(undefined);
    });
    this.bench.say("The stack is the layout's again.", { label: "Undo", run: this.undo });
  }

  /** With nothing, everybody goes back to that of the layout's files. For the owner. */
  async share(technology: Technology | undefined): Promise<void> {
    this.remember(undefined);
    await this.state.share(technology);
    this.bench.say("Everybody now has this stack.");
  }

  async load(file: File): Promise<void> {
    const { bench, state } = this;
    const { calls } = bench.viewer;
    const name = shortened(file.name);
    if (file.size > MAX_FILE_MB << 20) throw new Error(`${name} is over ${MAX_FILE_MB} MB, so it is no stack file.`);
    const request = { file: await calls.upload(file), name, technology: this.shown.peek() };
    const { technology, problems, isStack } = await calls.call(Technologies.method.readTechnology, request);
    batch(() => {
      this.chosen.value = undefined;
      this.adopt(technology);
      state.fileProblems.value = problems;
      openStackEditor(bench, isStack ? "heights" : "connections");
    });
    const undo = { label: "Undo", run: this.undo };
    if (problems.length) bench.warn(`Loaded ${name}, with ${counted(problems.length, "problem")}.`, undo);
    else bench.say(`Loaded ${name}.`, undo);
  }

  async save(extension: "lyd25" | "lyt"): Promise<void> {
    const { calls, layout } = this.bench.viewer;
    const format = extension === "lyt" ? Format.LYT : Format.LYD25;
    const { file } = await calls.call(Technologies.method.writeTechnology, { technology: this.shown.peek(), format });
    // Under this name, it is found beside the layout.
    const stem = layout
      .peek()
      ?.info.name.replace(/\.gz$/i, "")
      .replace(/\.[^.]*$/, "");
    saveBlob(await calls.download(file, "application/octet-stream"), `${stem}.${extension}`);
  }

  /** Of the drafts that pile up while a slider is dragged, only the newest is sent. */
  private async check(draft: Technology, gesture: string | undefined): Promise<void> {
    if (this.draft.peek() !== draft) return;
    try {
      const checked = await this.bench.viewer.calls.call(Technologies.method.checkTechnology, { technology: draft });
      if (!this.draft.peek()) return; // Undone meanwhile.
      this.adopt(checked.technology, gesture);
      this.remarks.value = checked.problems;
    } finally {
      if (this.draft.peek() === draft) this.draft.value = undefined;
    }
  }

  private adopt(technology: Technology | undefined, gesture?: string): void {
    this.remember(gesture);
    this.remarks.value = [];
    this.state.keep(technology);
  }

  private remember(gesture: string | undefined): void {
    const now = this.state.special.peek() ?? this.state.shared.peek();
    if (now && (gesture === undefined || gesture !== this.lastGesture))
      this.earlier.value = [...this.earlier.peek().slice(1 - MAX_UNDO), now];
    this.lastGesture = gesture;
  }
}
