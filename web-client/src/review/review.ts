import { create } from "@bufbuild/protobuf";
import { batch, computed, signal } from "@preact/signals";
import { dbuUmOf } from "../on_show";
import {
  NewNoteSchema,
  Note_Kind,
  Review as ReviewService,
  type NewNote,
  type Note,
  type NoteFigure,
} from "../generated/review_pb";
import type { View } from "../generated/view_pb";
import { peopleOf } from "../presence/people";
import { captureView, restoreView } from "../views/views";
import type { Workbench } from "../workbench";
import { CommentFilter } from "./comment_filter";
import { Notes } from "./notes";
import { oneForEach } from "../one_for_each";

export const PANEL_ID = "comments";
const GLIDE_MS = 350;

/** What the page's comment list, pins and tools have in common. */
export class Review {
  readonly notes: Notes;
  readonly filter: CommentFilter;
  /** Pins and drawings are on the canvas. */
  readonly marksShown = signal(true);
  /** The comment that is being written. */
  readonly draft = signal<NewNote | undefined>(undefined);
  /** Of the revision that it was pinned on. */
  draftSha256 = "";
  /** The id of the comment that was opened last, and whether the panel shows its thread. */
  readonly currentId = signal("");
  readonly threadOpen = signal(false);
  readonly current = computed(() => this.notes.byId.value.get(this.currentId.value));

  constructor(readonly bench: Workbench) {
    this.notes = new Notes(bench);
    this.filter = new CommentFilter(this.notes, peopleOf(bench));
  }

  readonly mayWrite = (): boolean => this.notes.standing.value.mayWrite;

  get topName(): string | undefined {
    return this.bench.viewer.layout.value?.top?.name;
  }

  get dbuUm(): number {
    return dbuUmOf(this.bench.viewer);
  }

  /** Opens the box for a new comment, which keeps the view as it is now. */
  start(figure: NoteFigure, text = ""): void {
    this.draftSha256 = this.notes.shownSha256();
    this.draft.value = create(NewNoteSchema, { kind: Note_Kind.COMMENT, figure, text, view: captureView(this.bench) });
  }

  openThread(note: Note): void {
    batch(() => {
      this.currentId.value = note.id;
      this.threadOpen.value = true;
      this.bench.panel.value = PANEL_ID;
    });
  }

  /** Opens its thread, and goes to the view that it was made in. */
  visit(note: Note): void {
    this.openThread(note);
    this.showView(note);
  }

  showView(note: Note): void {
    const restore = async () => {
      const view = await this.viewOf(note);
      if (this.currentId.value !== note.id) return;
      // Going through the comments is how one checks them against a comparison, so that goes on.
      const comparison = view.comparison ?? captureView(this.bench).comparison;
      const missing = await restoreView(this.bench, { ...view, comparison }, { glideMs: GLIDE_MS });
      if (missing.length) this.bench.warn(missing.join(" "));
    };
    restore().catch(this.bench.reportLoss);
  }

  async viewOf(note: Note): Promise<View> {
    return note.view ?? (await this.bench.viewer.calls.call(ReviewService.method.readView, { note: note.id }));
  }

  /** To the next or previous comment that the filter lets through, and round from the last to the first. */
  step(by: 1 | -1): void {
    const all = this.notes.comments.value;
    const listed = new Set(this.filter.comments.value);
    const at = all.findIndex(({ id }) => id === this.currentId.value);
    const others = at < 0 ? all : [...all.slice(at + 1), ...all.slice(0, at)];
    const isListed = (note: Note) => listed.has(note);
    const next = (by > 0 ? others.find(isListed) : others.findLast(isListed)) ?? all[at];
    if (next) this.visit(next);
  }
}

export const reviewOf = oneForEach((bench: Workbench) => new Review(bench));
