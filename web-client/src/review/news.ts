import { Note_Kind, type Note, type NoteEntry } from "../generated/review_pb";
import { peopleOf } from "../presence/people";
import { PANEL_ID, type Review } from "./review";
import { assigneeOf, hasText } from "./threads";
import { deedOf } from "./wording";

const MAX_QUOTED_LETTERS = 80;

function sentenceFor(note: Note, entry: NoteEntry): string {
  const name = entry.author?.name ?? "";
  if (!hasText(entry)) return `Comment ${note.number}: ${name} ${deedOf(entry)}.`;
  const letters = Array.from(entry.text.replace(/\s+/g, " "));
  const opening = letters.slice(0, MAX_QUOTED_LETTERS).join("") + (letters.length > MAX_QUOTED_LETTERS ? "…" : "");
  return `${name} ${entry === note.entries[0] ? "commented" : `replied to comment ${note.number}`}: “${opening}”`;
}

/** Tells of another's new comment, and of what they add to a thread of this person's, unless that is in sight. */
export function announceNews(review: Review): void {
  const { bench, notes } = review;
  let last: typeof bench.notice.value;
  notes.onEntry = (note, entry) => {
    const me = peopleOf(bench).me.value?.person;
    if (note.kind !== Note_Kind.COMMENT || entry.author?.id === me?.id) return;
    const isNew = entry === note.entries[0];
    const isMine = assigneeOf(note) === me?.name || note.entries.some(({ author }) => author?.id === me?.id);
    const threadId = review.threadOpen.value ? review.currentId.value : undefined;
    const inSight = bench.panel.value === PANEL_ID && threadId === (isNew ? undefined : note.id);
    const shown = bench.notice.value;
    const wouldHide = shown !== last && (shown?.action !== undefined || shown?.tone === "warning");
    if (!(isNew || isMine) || inSight || wouldHide) return;
    bench.say(sentenceFor(note, entry), { label: "Show", run: () => review.visit(note) });
    last = bench.notice.value;
  };
}
