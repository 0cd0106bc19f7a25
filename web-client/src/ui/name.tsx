import { shortened } from "../format";

const TAIL_LETTERS = 11;

interface Props {
  readonly of: string;
  /** Words, in lower case, to mark wherever they are. */
  readonly marked?: readonly string[];
  readonly class?: string;
}

/** A name on one line. Where it does not fit, its middle gives way: a library's cells differ at their ends. */
export function Name({ of, marked = [], class: extra = "" }: Props) {
  const text = shortened(of);
  const letters = Array.from(text);
  const cut = letters.slice(0, letters.length > 1.5 * TAIL_LETTERS ? -TAIL_LETTERS : undefined).join("").length;
  const marks = marksIn(text.toLowerCase(), marked);
  return (
    <span class={`name-parts ${extra}`} title={text}>
      <span class="clip">{runs(text.slice(0, cut), marks)}</span>
      <span>{runs(text.slice(cut), marks.slice(cut))}</span>
    </span>
  );
}

function marksIn(text: string, words: readonly string[]): boolean[] {
  const marks = new Array<boolean>(text.length).fill(false);
  for (const word of words) {
    for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) marks.fill(true, at, at + word.length);
  }
  return marks;
}

function runs(text: string, marks: readonly boolean[]) {
  const parts = [];
  for (let start = 0, end = 1; start < text.length; end++) {
    if (end < text.length && marks[end] === marks[start]) continue;
    const run = text.slice(start, end);
    parts.push(marks[start] ? <mark>{run}</mark> : run);
    start = end;
  }
  return parts;
}
