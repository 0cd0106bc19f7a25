import { useSignal } from "@preact/signals";
import { Review as ReviewService, type EarlierLayouts_Layout } from "../generated/review_pb";
import { fullTime, messageOf } from "../format";
import { Button, CopyButton, counted, Labelled, Select, useLatest } from "../ui/kit";
import type { Review } from "./review";

const MAX_PATH_LENGTH = 44;

/** The revisions that this layout has had, and for its owner a way to put another file's before them. */
export function RevisionsDialog({ review }: { review: Review }) {
  const { standing, comments } = review.notes;
  const { revisions, sha256: shown, isOwner } = standing.value;
  const counts = new Map<string, number>();
  for (const { sha256 } of comments.value) counts.set(sha256, (counts.get(sha256) ?? 0) + 1);
  const listed = revisions.filter(({ sha256 }) => sha256 === shown || counts.has(sha256)).toReversed();
  return (
    <div class="review-form">
      <ol class="review-revisions" aria-label="Revisions that have comments, latest first">
        {listed.map(({ sha256, firstSeenUnixS }) => (
          <li key={sha256}>
            <div>
              <code>{sha256.slice(0, 16)}</code> {sha256 === shown && <span class="badge">on show</span>}
              <p class="muted">
                First opened {fullTime(firstSeenUnixS)} · {counted(counts.get(sha256) ?? 0, "comment")}
              </p>
            </div>
            <CopyButton text={sha256} label="Copy the SHA-256" />
          </li>
        ))}
      </ol>
      {isOwner && <CarryOver review={review} />}
    </div>
  );
}

/** The end of a path is what tells one run from another. */
function describe({ name, notes }: EarlierLayouts_Layout): string {
  const path = name.length > MAX_PATH_LENGTH ? `…${name.slice(-MAX_PATH_LENGTH)}` : name;
  return notes ? `${path} (${counted(notes, "note")})` : path;
}

function CarryOver({ review: { bench } }: { review: Review }) {
  const { calls } = bench.viewer;
  const earlier = useLatest(calls, (signal) => calls.call(ReviewService.method.listEarlier, {}, { signal }));
  const chosen = useSignal("");
  const problem = useSignal("");
  const layouts = earlier.answer.value?.layouts ?? [];
  const options = [
    { value: "", label: "Choose a layout…" },
    ...layouts.map((layout) => ({ value: layout.id, label: describe(layout) })),
  ];
  const carry = async () => {
    try {
      const carried = await calls.call(ReviewService.method.carryOver, { earlierLayout: chosen.value });
      const others = carried.otherNotes ? `, with ${carried.otherNotes} drawings and bookmarks` : "";
      bench.say(
        `Carried over ${counted(carried.comments, "comment")} and ${counted(carried.waivers, "waiver")}${others}.`,
      );
      bench.dialog.value = undefined;
    } catch (error) {
      problem.value = messageOf(error);
    }
  };
  return (
    <>
      <h3>Continue another file's review</h3>
      <p class="muted">
        If this file is a later run of another, or has been moved, copy that one's comments and waivers here. Both keep
        what they have. Whoever has a link to this layout will see them.
      </p>
      {layouts.length > 0 && (
        <Labelled label="This is the next revision of">
          <Select
            label="Earlier layout"
            value={chosen.value}
            options={options}
            onChange={(id) => (chosen.value = id)}
          />
        </Labelled>
      )}
      <p class="muted">
        Only files that this browser has opened are offered here. For any other, run{" "}
        <code>diecast revision OLD NEW</code>.
      </p>
      {(problem.value || earlier.failure.value) && (
        <p class="review-problem" role="alert">
          {problem.value || earlier.failure.value}
        </p>
      )}
      {layouts.length > 0 && (
        <div class="dialog-actions">
          <Button kind="primary" disabled={!chosen.value} onClick={() => void carry()}>
            Carry over
          </Button>
        </div>
      )}
    </>
  );
}
