import { X } from "lucide-preact";
import type { ComponentChildren, DialogHTMLAttributes, FunctionComponent } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Workbench } from "../workbench";
import { Button, IconButton } from "./buttons";
import { Labelled, TextField } from "./fields";
import { Notices } from "./notices";

interface ModalProps extends Omit<DialogHTMLAttributes, "onClose"> {
  readonly label: string;
  /** Escape was pressed, or something outside. */
  readonly onClose: () => void;
  readonly onOpen?: (element: HTMLDialogElement) => (() => void) | undefined;
}

/** What dialogs, menus and popovers share: they lie above all else, hold the keyboard, and then give it back. */
export function Modal({ label, onClose, onOpen, ...attributes }: ModalProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  // A drag that starts inside and ends outside also counts as a click on the backdrop.
  const pressedOutside = useRef(false);
  useLayoutEffect(() => {
    const element = dialog.current;
    if (!element) return undefined;
    element.showModal();
    const undo = onOpen?.(element);
    return () => {
      undo?.();
      element.close();
    };
  }, []);
  return (
    <dialog
      {...attributes}
      ref={dialog}
      aria-label={label}
      onClose={({ currentTarget }) => {
        if (currentTarget.isConnected) onClose();
      }}
      onPointerDown={({ target }) => (pressedOutside.current = target === dialog.current)}
      onClick={(event) => {
        event.stopPropagation();
        if (event.target === dialog.current && pressedOutside.current) onClose();
      }}
    />
  );
}

interface Props {
  readonly title: string;
  readonly wide?: boolean;
  readonly onClose: () => void;
  readonly children: ComponentChildren;
}

export function Dialog({ title, wide, onClose, children }: Props) {
  const start = (element: HTMLElement) => {
    (element.querySelector<HTMLElement>("[autofocus]") ?? element.querySelector<HTMLElement>(".dialog-body"))?.focus();
    return undefined;
  };
  return (
    <Modal class={`dialog ${wide ? "wide" : ""}`} label={title} onClose={onClose} onOpen={start}>
      <header>
        <h2 class="clip">{title}</h2>
        <IconButton icon={X} command={{ label: "Close", run: onClose }} />
      </header>
      <div class="dialog-body" tabIndex={-1}>
        {children}
      </div>
    </Modal>
  );
}

type Host = Pick<Workbench, "dialog" | "notice">;

/** Shows `bench.dialog`. */
export function CurrentDialog({ bench }: { bench: Host }) {
  const open = bench.dialog.value;
  if (!open) return null;
  return (
    <Dialog key={open.title} title={open.title} wide={open.wide} onClose={() => (bench.dialog.value = undefined)}>
      <open.Body />
      <Notices bench={bench} />
    </Dialog>
  );
}

/** Shows a dialog until it gives an answer or is closed, and then returns to the dialog that was open before. */
export function ask<Answer>(
  bench: Host,
  title: string,
  Form: FunctionComponent<{ answer: (answer?: Answer) => void }>,
): Promise<Answer | undefined> {
  const before = bench.dialog.peek();
  return new Promise((resolve) => {
    const answer = (given?: Answer) => {
      resolve(given);
      bench.dialog.value = before;
    };
    const Body = () => {
      useLayoutEffect(() => () => resolve(undefined), []);
      return <Form answer={answer} />;
    };
    bench.dialog.value = { title, Body };
  });
}

/** For what cannot be undone. `action` is the verb on the button. */
export async function confirm(bench: Host, words: { title: string; text: string; action: string }) {
  const confirmed = await ask<true>(bench, words.title, ({ answer }) => (
    <>
      <p>{words.text}</p>
      <div class="dialog-actions">
        <Button onClick={() => answer()}>Cancel</Button>
        <Button kind="danger" autofocus onClick={() => answer(true)}>
          {words.action}
        </Button>
      </div>
    </>
  ));
  return confirmed ?? false;
}

const MAX_ANSWER_LENGTH = 200;

/** Asks for one line, such as a name. Gives it trimmed and not empty, or nothing. */
export function askText(bench: Host, words: { title: string; label: string; initial?: string; action?: string }) {
  return ask<string>(bench, words.title, ({ answer }) => {
    const [text, setText] = useState(words.initial ?? "");
    const submit = () => {
      if (text.trim()) answer(text.trim());
    };
    return (
      <>
        <Labelled label={words.label}>
          <TextField
            label={words.label}
            value={text}
            onInput={setText}
            onEnter={submit}
            maxLength={MAX_ANSWER_LENGTH}
            autofocus
          />
        </Labelled>
        <div class="dialog-actions">
          <Button onClick={() => answer()}>Cancel</Button>
          <Button kind="primary" disabled={!text.trim()} onClick={submit}>
            {words.action ?? "Save"}
          </Button>
        </div>
      </>
    );
  });
}
