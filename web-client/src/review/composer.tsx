import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { NoteChange } from "../generated/review_pb";
import { askName } from "../presence/name_form";
import { tabStore } from "../storage";
import { messageOf } from "../format";
import { Button, TextField } from "../ui/kit";
import { MAX_TEXT_LENGTH } from "./limits";
import type { Review } from "./review";

interface Props {
  readonly review: Review;
  /** Names the unsent text, which the tab keeps while the box is closed and through a reload. */
  readonly draftKey: string;
  readonly label: string;
  readonly action: string;
  readonly initial?: string;
  readonly autofocus?: boolean;
  readonly changeFor: (text: string) => NoteChange;
  /** The change has been saved, or waits in the outbox. */
  readonly onSent?: (change: NoteChange) => void;
  readonly onRefused?: () => void;
  /** Cancel drops the text, and Escape keeps it. */
  readonly onClose?: () => void;
  /** Before the buttons. */
  readonly children?: ComponentChildren;
}

/** A text box that holds on to its text until that is safe elsewhere. */
export function Composer({ review, draftKey, label, action, initial = "", autofocus, ...props }: Props) {
  const key = `draft.1.${review.bench.viewer.layout.value?.id ?? ""}.${draftKey}`;
  const text = useSignal(tabStore.get(key) ?? initial);
  const sending = useSignal(false);
  const problem = useSignal("");
  const type = (typed: string) => {
    text.value = typed;
    if (typed) tabStore.set(key, typed);
    else tabStore.remove(key);
  };

  const closed = useRef(false);
  useEffect(
    () => () => {
      closed.current = true;
      if (sending.value || !text.value.trim()) return;
      const change = props.changeFor(text.value);
      if (change.action.case === "create" || review.notes.byId.value.has(change.note)) return;
      type("");
      review.notes.outbox.keepRefused(change, "Its thread has been deleted.");
    },
    [],
  );

  const send = async () => {
    if (sending.value || !text.value.trim()) return;
    sending.value = true;
    problem.value = "";
    await askName(review.bench);
    const change = props.changeFor(text.value.trim());
    tabStore.remove(key); // The outbox has it now, and would send it after a reload.
    try {
      await review.notes.outbox.send(change);
      text.value = "";
      props.onSent?.(change);
    } catch (error) {
      problem.value = messageOf(error);
      if (closed.current) review.notes.outbox.keepRefused(change, problem.value);
      else type(text.value);
      props.onRefused?.();
    }
    sending.value = false;
  };
  const cancel = () => {
    type("");
    props.onClose?.();
  };
  const escape = (event: KeyboardEvent) => {
    if (event.key !== "Escape" || !props.onClose) return;
    event.preventDefault();
    props.onClose();
  };

  return (
    <div class="review-composer">
      <TextField
        multiline
        label={label}
        placeholder={label}
        value={text.value}
        maxLength={MAX_TEXT_LENGTH}
        autofocus={autofocus}
        readOnly={sending.value}
        onInput={type}
        onEnter={() => void send()}
        onKeyDown={escape}
      />
      {problem.value && (
        <p class="review-problem" role="alert">
          {problem.value}
        </p>
      )}
      {text.value.length >= MAX_TEXT_LENGTH && <p class="muted">That is the limit of {MAX_TEXT_LENGTH} characters.</p>}
      <div class="review-buttons">
        {props.children}
        {props.onClose && <Button onClick={cancel}>Cancel</Button>}
        <Button kind="primary" disabled={sending.value || !text.value.trim()} onClick={() => void send()}>
          {sending.value ? "Sending…" : action}
        </Button>
      </div>
    </div>
  );
}
