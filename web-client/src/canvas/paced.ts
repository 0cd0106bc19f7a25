import { effect, signal, untracked, type ReadonlySignal } from "@preact/signals";
import type { Calls } from "../net/calls";
import { Latest } from "../ui/latest";
import type { Workbench } from "../workbench";

export interface Answered<Question, Answer> {
  readonly question: Question;
  readonly answer: Answer;
}

/**
 * A standing question that may change with every refresh. One asking is in flight at a time and is never cut short by
 * the next, so answers keep coming during a gesture, however long the round trip.
 */
export function paced<Question extends object, Answer>(
  calls: Pick<Calls, "epoch">,
  wanted: ReadonlySignal<Question | undefined>,
  ask: (question: Question, signal: AbortSignal) => Promise<Answer>,
): Latest<Answered<Question, Answer>> {
  const asked = signal<Question | undefined>(undefined);
  const latest = new Latest(calls, (signal) => {
    const question = asked.value;
    return question && untracked(() => ask(question, signal)).then((answer) => ({ question, answer }));
  });
  effect(() => {
    if (!wanted.value || !latest.pending.value) asked.value = wanted.value;
  });
  return latest;
}

/** Runs steps that wait for the server in the order in which the user made them. */
export class InTurn {
  private last = Promise.resolve();
  private round = new AbortController();

  constructor(private readonly bench: Pick<Workbench, "reportLoss">) {}

  add(step: (signal: AbortSignal) => void | Promise<void>): void {
    const { signal } = this.round;
    this.last = this.last.then(() => (signal.aborted ? undefined : step(signal))).catch(this.bench.reportLoss);
  }

  /** Drops the steps that wait, and aborts the signal of the one that runs. */
  abandon(): void {
    this.round.abort();
    this.round = new AbortController();
  }
}
