import { batch, effect, signal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { Failure_Kind } from "../generated/diecast_pb";
import { CallFailed, type Calls } from "../net/calls";
import { messageOf } from "../format";

export const BUSY_RETRY_MS = 200;

/** Returns nothing if there is nothing to ask. Signals that it reads before its first `await` are tracked. */
type Ask<Answer> = (signal: AbortSignal) => Promise<Answer> | undefined;

/** A standing question: asked again, and the last asking cancelled, when its signals or the connection change. */
export class Latest<Answer> {
  /** The last answer stays until the next one comes. */
  readonly answer = signal<Answer | undefined>(undefined);
  readonly pending = signal(false);
  /** A sentence for people, or empty. */
  readonly failure = signal("");
  readonly stop: () => void;

  private readonly askings = signal(0);

  constructor(calls: Pick<Calls, "epoch">, ask: Ask<Answer>) {
    this.stop = effect(() => {
      void this.askings.value;
      if (!calls.epoch.value) return undefined;
      const asking = new AbortController();
      void this.await(ask(asking.signal), asking.signal);
      return () => asking.abort();
    });
  }

  /** For when the answer may have changed though the question has not. */
  refresh(): void {
    this.askings.value = this.askings.peek() + 1;
  }

  private async await(asked: Promise<Answer> | undefined, signal: AbortSignal): Promise<void> {
    this.pending.value = asked !== undefined;
    try {
      const answer = asked && (await asked);
      if (!signal.aborted) this.settle(answer, "");
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof CallFailed && error.quiet) this.pending.value = false;
      else if (error instanceof CallFailed && error.kind === Failure_Kind.BUSY) {
        const timer = setTimeout(() => this.refresh(), BUSY_RETRY_MS);
        signal.addEventListener("abort", () => clearTimeout(timer));
      } else this.settle(undefined, messageOf(error));
    }
  }

  private settle(answer: Answer | undefined, failure: string): void {
    batch(() => {
      this.answer.value = answer;
      this.failure.value = failure;
      this.pending.value = false;
    });
  }
}

/** A `Latest` that lives as long as a component, and starts afresh when one of `inputs` changes. */
export function useLatest<Answer>(calls: Calls, ask: Ask<Answer>, inputs: readonly unknown[] = []): Latest<Answer> {
  const latest = useMemo(() => new Latest(calls, ask), inputs);
  useEffect(() => () => latest.stop(), [latest]);
  return latest;
}
