import { CloudOff, TriangleAlert } from "lucide-preact";
import { Note_Kind, type NoteChange } from "../generated/review_pb";
import { Banner, Button, CopyButton, counted } from "../ui/kit";
import type { Review } from "./review";

/** Says that changes are waiting for the server, or that it refused some after their text boxes had closed. */
export function UnsentBanner({ review }: { review: Review }) {
  const { bench } = review;
  const { letters, refused } = review.notes.outbox;
  if (refused.value.length) {
    const run = () => (bench.dialog.value = { title: "Not saved", Body: () => <RefusedChanges review={review} /> });
    return (
      <Banner icon={TriangleAlert} tone="bad" class="review-unsent" action={{ label: "Show", run }}>
        {counted(refused.value.length, "change")} could not be saved.
      </Banner>
    );
  }
  if (bench.viewer.calls.epoch.value || !letters.value.length) return null;
  return (
    <Banner icon={CloudOff} class="review-unsent">
      {counted(letters.value.length, "change")} will be sent when the server is back.
    </Banner>
  );
}

const WORDLESS: Partial<Record<string, string>> = {
  create: "A drawing",
  resolve: "Resolving or reopening a comment",
  assign: "Assigning a comment",
  removeEntry: "Deleting a message",
  remove: "Deleting a comment, drawing or bookmark",
};

function wordsOf({ action }: NoteChange): string {
  if (action.case === "reply") return action.value;
  if (action.case === "create" && action.value.kind === Note_Kind.DRAWING) return "";
  return action.case === "create" || action.case === "edit" ? action.value.text : "";
}

function RefusedChanges({ review }: { review: Review }) {
  const { outbox } = review.notes;
  const close = () => (review.bench.dialog.value = undefined);
  const discard = (key: string) => {
    outbox.discard(key);
    if (!outbox.refused.value.length) close();
  };
  const retry = () => {
    outbox.retry();
    close();
  };
  return (
    <>
      {outbox.refused.value.map(({ key, change, refusal }) => (
        <div key={key} class="review-refused">
          <p class="review-text">{wordsOf(change) || WORDLESS[change.action.case ?? "create"]}</p>
          <p class="review-problem">{refusal}</p>
          <div class="review-buttons">
            {wordsOf(change) && <CopyButton text={wordsOf(change)} label="Copy the text" withLabel />}
            <Button onClick={() => discard(key)}>Discard</Button>
          </div>
        </div>
      ))}
      <div class="dialog-actions">
        <Button kind="primary" onClick={retry}>
          Try again
        </Button>
      </div>
    </>
  );
}
