import { useSignal } from "@preact/signals";
import { Pencil, Trash2 } from "lucide-preact";
import type { Note, NoteEntry } from "../generated/review_pb";
import { Avatar } from "../presence/avatar";
import { peopleOf } from "../presence/people";
import { confirm, MenuButton, type MenuItem } from "../ui/kit";
import { Composer } from "./composer";
import type { Review } from "./review";
import { hasText, isSaved } from "./threads";
import { briefTime, deedOf } from "./wording";
import { fullTime } from "../format";

interface Props {
  readonly review: Review;
  readonly note: Note;
  readonly entry: NoteEntry;
}

/** One message of a thread, or one thing that was done to it. */
export function EntryView({ review, note, entry }: Props) {
  const { notes, bench } = review;
  /** While it is being edited: its `editId` at the start, and the one that the writer has been told of. */
  const editing = useSignal<{ first: string; base: string } | undefined>(undefined);
  const author = entry.author && peopleOf(bench).current(entry.author);
  const when = isSaved(entry) ? (
    <time title={fullTime(entry.unixS)}>{briefTime(entry.unixS)}</time>
  ) : (
    <span class="review-waiting">waiting to be sent</span>
  );
  const edit = editing.value;
  const stopEditing = () => (editing.value = undefined);
  const editor = edit && (
    <Composer
      review={review}
      draftKey={`${entry.id}.${edit.first}`}
      label="Edit the message"
      action="Save"
      initial={entry.text}
      autofocus
      changeFor={(text) => notes.change(note, { case: "edit", value: { entry: entry.id, text } }, edit.base)}
      onSent={stopEditing}
      onClose={stopEditing}
      onRefused={() => {
        // The other text now stands above the box, so saving again replaces it knowingly.
        const latest = notes.byId.value.get(note.id)?.entries.find(({ id }) => id === entry.id);
        editing.value = { ...edit, base: latest?.editId ?? edit.base };
      }}
    />
  );
  if (!hasText(entry)) {
    return (
      <li class="review-deed muted">
        <bdi>{author?.name}</bdi> {deedOf(entry)} · {when}
        {editor}
      </li>
    );
  }

  const remove = async () => {
    const words = { title: "Delete this message?", text: "It cannot be brought back.", action: "Delete" };
    if (await confirm(bench, words)) notes.post(note, { case: "removeEntry", value: entry.id }, entry.editId);
  };
  const items: MenuItem[] = [];
  if (notes.wrote(entry)) {
    items.push({
      label: "Edit",
      icon: Pencil,
      run: () => (editing.value = { first: entry.editId, base: entry.editId }),
    });
  }
  if (notes.wrote(entry) || notes.standing.value.isOwner) {
    items.push({ label: "Delete this message", icon: Trash2, danger: true, run: () => void remove() });
  }
  return (
    <li class="review-entry">
      <header>
        <Avatar person={author} small />
        <strong class="clip">{author?.name}</strong>
        <span class="muted clip">
          {when}
          {entry.editId && " · edited"}
        </span>
        {items.length > 0 && <MenuButton label="Change this message" items={items} />}
      </header>
      {entry.editId !== edit?.first && <p class="review-text">{entry.text}</p>}
      {editor}
    </li>
  );
}
