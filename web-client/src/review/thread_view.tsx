import {
  ArrowLeft,
  Check,
  ChevronDown,
  ChevronUp,
  History,
  Link,
  Locate,
  RotateCcw,
  Trash2,
  UserRound,
} from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Note } from "../generated/review_pb";
import { askName } from "../presence/name_form";
import { peopleOf } from "../presence/people";
import { askText, Button, confirm, IconButton, MenuButton, PanelBar, shortened, type MenuItem } from "../ui/kit";
import { copyLink } from "../views/copy_link";
import { ComparedHint } from "./compared_hint";
import { Composer } from "./composer";
import { EntryView } from "./entry_view";
import type { Review } from "./review";
import { assigneeOf, hasChanged, isResolved, lastAssignment, lastResolution } from "./threads";
import { areaText, placeText } from "./wording";

interface Props {
  readonly review: Review;
  readonly note: Note;
}

const MAX_SUGGESTED_NAMES = 20;

export function ThreadView({ review, note }: Props) {
  const { notes } = review;
  const scroller = useRef<HTMLDivElement>(null);
  const counted = useRef(note.entries.length);
  useLayoutEffect(() => {
    const grew = note.entries.length > counted.current;
    counted.current = note.entries.length;
    if (grew && notes.wrote(note.entries.at(-1))) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  });
  const age = notes.ageOf(note.sha256);
  return (
    <div class="review-thread">
      <ThreadBar review={review} note={note} />
      <Status review={review} note={note} />
      <div class="scroll" ref={scroller}>
        <div class="review-about">
          {note.figure && (
            <button type="button" class="review-place" title="Show its view" onClick={() => review.showView(note)}>
              <Locate />
              <span>{shortened(placeText(note.figure, note.topCell, review.dbuUm))}</span>
            </button>
          )}
          {age && (
            <p class={`review-age ${note.areaChange && !hasChanged(note) ? "calm" : ""}`}>
              <History />
              <span>
                Made on {age === "earlier" ? "an earlier" : "a later"} revision ({note.sha256.slice(0, 8)})
                {note.formerNumber > 0 && `, as comment ${note.formerNumber}`}.{" "}
                {areaText(note, review.bench.viewer.layout.value?.layers)}
              </span>
            </p>
          )}
          {note.compared && <ComparedHint />}
        </div>
        <ol class="review-entries" aria-label="Thread">
          {note.entries.map((entry) => (
            <EntryView key={entry.id} review={review} note={note} entry={entry} />
          ))}
        </ol>
        {review.mayWrite() && (
          <Composer
            review={review}
            draftKey={`reply.${note.id}`}
            label="Write a reply"
            action="Reply"
            changeFor={(text) => notes.change(note, { case: "reply", value: text })}
          />
        )}
      </div>
    </div>
  );
}

function ThreadBar({ review, note }: Props) {
  const { bench, notes } = review;
  const remove = async () => {
    const text = "Its whole thread goes with it, for everybody, and cannot be brought back.";
    if (!(await confirm(bench, { title: "Delete this comment?", text, action: "Delete" }))) return;
    notes.remove(note);
    review.threadOpen.value = false;
  };
  const items: MenuItem[] = [
    { label: "Copy a link to it", icon: Link, run: () => copyLink(bench, undefined, { comment: note.id }) },
  ];
  if (notes.mayRemove(note)) {
    items.push({ label: "Delete the comment", icon: Trash2, danger: true, run: () => void remove() });
  }
  return (
    <PanelBar class="review-thread-bar">
      <IconButton
        icon={ArrowLeft}
        command={{ label: "Back to the list", run: () => (review.threadOpen.value = false) }}
      />
      <h3 class="clip">{note.number ? `Comment ${note.number}` : "New comment"}</h3>
      <IconButton icon={ChevronUp} command={{ label: "Previous comment", keys: ["J"], run: () => review.step(-1) }} />
      <IconButton icon={ChevronDown} command={{ label: "Next comment", keys: ["j"], run: () => review.step(1) }} />
      <MenuButton label="More about this comment" items={items} />
    </PanelBar>
  );
}

function Status({ review, note }: Props) {
  const { bench, notes } = review;
  const [resolved, assignee] = [isResolved(note), assigneeOf(note)];
  if (!review.mayWrite()) {
    return (
      <p class="review-standing muted">
        {(resolved ? "Resolved" : "Open") + (assignee && `, assigned to ${assignee}`)}
      </p>
    );
  }
  const toggle = async () => {
    await askName(bench);
    notes.post(note, { case: "resolve", value: !resolved }, lastResolution(note)?.id);
  };
  const assign = async (name: string | undefined) => {
    if (name === undefined || name === assignee) return;
    await askName(bench);
    notes.post(note, { case: "assign", value: name }, lastAssignment(note)?.id);
  };
  const assignTo = (name: string, label = name) => ({
    label,
    checked: () => name === assignee,
    run: () => void assign(name),
  });
  const askWho = () => askText(bench, { title: "Assign the comment", label: "Name", action: "Assign" }).then(assign);
  const choices = (): MenuItem[] => [
    ...knownNames(review).map((name) => assignTo(name)),
    "separator",
    { label: "Somebody else…", run: () => void askWho() },
    assignTo("", "Nobody"),
  ];
  return (
    <div class="review-status">
      <Button icon={resolved ? RotateCcw : Check} onClick={() => void toggle()}>
        {resolved ? "Reopen" : "Resolve"}
      </Button>
      <MenuButton
        label="Assign"
        icon={UserRound}
        face={<span class="clip">{assignee || "Assign"}</span>}
        items={choices}
      />
    </div>
  );
}

/** Those who are here, and then those who have lately written or been given something. */
function knownNames({ bench, notes }: Review): string[] {
  const people = peopleOf(bench);
  const here = [people.me.value, ...people.others.value].map((member) => member?.person?.name ?? "");
  const earlier = notes.comments.value
    .toReversed()
    .flatMap((note) => [assigneeOf(note), ...note.entries.map(({ author }) => author?.name ?? "")]);
  return [...new Set([...here, ...earlier])].filter(Boolean).slice(0, MAX_SUGGESTED_NAMES);
}
