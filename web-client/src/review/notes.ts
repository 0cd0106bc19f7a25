import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { batch, computed, signal } from "@preact/signals";
import {
  Note_Kind,
  NoteChangeSchema,
  NotesChangedSchema,
  Review,
  ReviewStandingSchema,
  type Note,
  type NoteChange,
  type NoteEntry,
  type NotesChanged,
} from "../generated/review_pb";
import { randomId } from "../net/random_id";
import { peopleOf, type People } from "../presence/people";
import { Latest } from "../ui/kit";
import type { Workbench } from "../workbench";
import { Outbox, type Sender } from "./outbox";
import { foreseen, hasText } from "./threads";

type Action = MessageInitShape<typeof NoteChangeSchema>["action"];

const ID_BYTES = 12;

/** The layout's comments, drawings and bookmarks, as they will be once this page's changes have been saved. */
export class Notes {
  readonly standing = signal(create(ReviewStandingSchema));
  /** The server has sent them all since this connection began. */
  readonly watching: Latest<unknown>;
  readonly outbox: Outbox;
  /** Hears of each entry that is added while the page watches. */
  onEntry: (note: Note, entry: NoteEntry) => void = () => undefined;

  readonly byId = computed(() => {
    const unsaved = this.outbox.letters.value.filter(({ box, refusal }) => !box && !refusal);
    if (!unsaved.length) return this.saved.value;
    const notes = new Map(this.saved.value);
    for (const { change } of unsaved) {
      const note = foreseen(notes.get(change.note), change, this.people.me.value?.person);
      if (note) notes.set(note.id, note);
      else notes.delete(change.note);
    }
    return notes;
  });
  /** By number, and then those that have none yet. */
  readonly comments = this.ofKind(Note_Kind.COMMENT, ({ number }) => number);
  readonly drawings = this.ofKind(Note_Kind.DRAWING, ({ entries }) => entries[0]?.unixS ?? 0);
  readonly bookmarks = this.ofKind(Note_Kind.BOOKMARK, ({ entries }) => entries[0]?.unixS ?? 0);

  private readonly people: People;
  private readonly saved = signal<ReadonlyMap<string, Note>>(new Map());
  private arriving: NotesChanged[] = [];
  /** The `Calls.epoch` in which `standing` came. */
  private standingEpoch = 0;

  constructor(private readonly bench: Workbench) {
    const { calls } = bench.viewer;
    this.people = peopleOf(bench);
    calls.on(NotesChangedSchema, (event) => this.hear(event));
    this.watching = new Latest(calls, (signal) => calls.call(Review.method.watch, {}, { signal }));
    this.outbox = new Outbox(calls, () => this.sender(), bench.report);
  }

  /** A change to `note`, or a new note. `base` is as in `NoteChange`. */
  change(note: Pick<Note, "id"> | undefined, action: Action, base = ""): NoteChange {
    const id = randomId(ID_BYTES);
    return create(NoteChangeSchema, { id, note: note?.id ?? id, action, base, sha256: this.shownSha256() });
  }

  /** Empty just after a reload, when the page shows a revision whose hash it has yet to hear. */
  shownSha256(): string {
    return [0, this.standingEpoch].includes(this.bench.viewer.calls.epoch.value) ? this.standing.value.sha256 : "";
  }

  /** Makes a change without waiting to hear of it, and returns its id. */
  post(...args: Parameters<Notes["change"]>): string {
    const change = this.change(...args);
    this.outbox.post(change);
    return change.id;
  }

  remove(note: { id: string; entries: readonly { id: string }[] }): void {
    this.post(note, { case: "remove", value: true }, note.entries.at(-1)?.id);
  }

  wrote(entry: NoteEntry | undefined): boolean {
    const { mayWrite, person } = this.standing.value;
    return mayWrite && entry?.author?.id === person;
  }

  mayRemove({ entries }: Note): boolean {
    const allOwn = this.wrote(entries[0]) && entries.every((entry) => !hasText(entry) || this.wrote(entry));
    return allOwn || this.standing.value.isOwner;
  }

  /** How a revision stands to the one on show. Nothing if it is that one. */
  ageOf(sha256: string): "earlier" | "later" | undefined {
    const standing = this.standing.value;
    if (!sha256 || sha256 === standing.sha256) return undefined;
    const place = (hash: string) => standing.revisions.findIndex((revision) => revision.sha256 === hash);
    return place(standing.sha256) >= 0 && place(sha256) > place(standing.sha256) ? "later" : "earlier";
  }

  private sender(): Sender | undefined {
    const { calls, layout, connection } = this.bench.viewer;
    const [epoch, person] = [calls.epoch.value, this.people.me.value?.person?.id];
    if (!epoch || epoch !== this.people.meEpoch.value || person === undefined) return undefined;
    return { layoutId: layout.peek()?.id ?? "", person, signsIn: connection.access.signsIn.value };
  }

  private ofKind(kind: Note_Kind, order: (note: Note) => number) {
    const rank = (note: Note) => order(note) || Number.MAX_SAFE_INTEGER;
    let last: readonly Note[] = [];
    return computed(() => {
      const notes = [...this.byId.value.values()]
        .filter((note) => note.kind === kind)
        .sort((a, b) => rank(a) - rank(b));
      // A stroke must not make the comments seem changed.
      if (notes.length !== last.length || notes.some((note, at) => note !== last[at])) last = notes;
      return last;
    });
  }

  private hear(event: NotesChanged): void {
    if (event.first) this.arriving = [];
    this.arriving.push(event);
    if (event.more) return;
    const events = this.arriving.splice(0);
    const before = events[0]?.first ? undefined : this.saved.value;
    const notes = new Map(before);
    const changed = events.flatMap((part) => part.notes);
    for (const note of changed) {
      if (note.kind === Note_Kind.DELETED) notes.delete(note.id);
      else notes.set(note.id, note);
    }
    batch(() => {
      this.saved.value = notes;
      if (!events[0]?.standing) return;
      this.standing.value = events[0].standing;
      this.standingEpoch = this.bench.viewer.calls.epoch.value;
    });
    for (const note of before ? changed : []) {
      const entry = note.entries.slice(before?.get(note.id)?.entries.length).at(-1);
      if (entry) this.onEntry(note, entry);
    }
  }
}
