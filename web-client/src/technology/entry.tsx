import { useState } from "preact/hooks";
import { messageOf } from "../format";
import { Labelled, TextField } from "../ui/kit";

const MAX_LENGTH = 1000;

interface Props {
  readonly label: string;
  /** Shown above it. */
  readonly caption?: string;
  readonly value: string;
  /** Throws or rejects with a sentence if the text will not do. */
  readonly onCommit: (text: string) => Promise<void>;
  readonly code?: boolean;
}

/** A field that takes effect on Enter or when it is left. Text that is refused stays, with the reason, until Escape. */
export function Entry({ label, caption, value, onCommit, code }: Props) {
  const [typed, setTyped] = useState<{ text: string; refusal?: string }>();
  const commit = async () => {
    if (!typed || typed.refusal) return;
    const settle = (to?: typeof typed) => setTyped((now) => (now === typed ? to : now));
    try {
      await onCommit(typed.text.trim());
      settle(undefined);
    } catch (error) {
      settle({ ...typed, refusal: messageOf(error) });
    }
  };
  const field = (
    <TextField
      label={label}
      value={typed?.text ?? value}
      maxLength={MAX_LENGTH}
      enterkeyhint="done"
      aria-invalid={typed?.refusal !== undefined}
      onInput={(text) => setTyped({ text })}
      onEnter={() => void commit()}
      onBlur={() => void commit()}
      onKeyDown={(event) => {
        if (event.key !== "Escape" || !typed) return;
        event.preventDefault();
        setTyped(undefined);
      }}
    />
  );
  return (
    <div class={`tech-entry ${code ? "code" : ""}`}>
      {caption ? <Labelled label={caption}>{field}</Labelled> : field}
      {typed?.refusal && <p role="alert">{typed.refusal}</p>}
    </div>
  );
}
