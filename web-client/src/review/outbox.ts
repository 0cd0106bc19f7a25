import { fromBinary, toBinary } from "@bufbuild/protobuf";
import { base64Decode, base64Encode } from "@bufbuild/protobuf/wire";
import { computed, effect, signal, untracked } from "@preact/signals";
import { Failure_Kind } from "../generated/diecast_pb";
import { NoteChangeSchema, Review, type NoteChange } from "../generated/review_pb";
import { CallFailed, type Calls } from "../net/calls";
import { browserStore } from "../storage";
import { messageOf } from "../format";

/** A change that the server has not acknowledged. */
export interface Letter {
  /** In the browser's storage. Keys sort in the order of writing. */
  readonly key: string;
  readonly change: NoteChange;
  /** Why the server refused it. It then stays until it is `due`, or its writer retries or discards it. */
  readonly refusal?: string;
  /** The refusal was a failure of the server's, as when its database is away, and it is time to try again. */
  readonly due?: boolean;
  /** The browser's storage is full or forbidden, so it would be lost with the page. */
  readonly fleeting?: boolean;
  /** Present while a text box holds its text, and waits to hear. */
  readonly box?: { readonly release: () => void; readonly refuse: (error: unknown) => void };
}

/** Who the server takes this connection for. */
export interface Sender {
  readonly layoutId: string;
  readonly person: string;
  /** Whether users sign in, so that several may share this browser. Absent until the server has said. */
  readonly signsIn: boolean | undefined;
}

const UNSIGNED = "It was left unsent in this browser, perhaps by another user. Trying again sends it under your name.";
const RETRY_MS = 250;
const UNAVAILABLE_RETRY_MS = 3000;

/** What would be lost with it took work to make. */
const isWorthKeeping = ({ action }: NoteChange) => ["create", "reply", "edit"].includes(action.case ?? "");

/**
 * Sends changes one at a time, in order, and keeps each in the browser's storage until the server has it. So a change
 * may be sent again after a lost answer, or by two tabs; the server knows it by its id. Another user's changes stay in
 * storage until they return.
 */
export class Outbox {
  readonly letters = signal<readonly Letter[]>([]);
  readonly refused = computed(() => this.letters.value.filter(({ refusal }) => refusal));

  private last: Pick<Sender, "layoutId" | "person"> = { layoutId: "", person: "" };
  private lastStamp = 0;
  private sending = false;

  constructor(
    private readonly calls: Pick<Calls, "call" | "epoch">,
    /** Nothing while offline, and until a new connection knows. Signals that it reads are tracked. */
    private readonly sender: () => Sender | undefined,
    private readonly report: (error: unknown) => void,
  ) {
    effect(() => {
      if (!calls.epoch.value) untracked(() => this.releaseBoxes());
    });
    effect(() => {
      const known = sender();
      if (known) untracked(() => this.resume(known));
    });
  }

  post(change: NoteChange): void {
    this.add(change);
  }

  /** Resolves once the change is saved, or is left waiting for the server. If it rejects, the outbox keeps nothing. */
  send(change: NoteChange): Promise<void> {
    return new Promise((release, refuse) => {
      this.add(change, { box: { release, refuse } });
      if (!this.calls.epoch.peek()) this.releaseBoxes();
    });
  }

  /** For a text that cannot be saved, and no longer has a box to stay in. */
  keepRefused(change: NoteChange, refusal: string): void {
    this.add(change, { refusal });
  }

  retry(): void {
    this.letters.value = this.letters.value.map((letter) => ({ ...letter, refusal: undefined }));
    void this.pump();
  }

  discard(key: string): void {
    browserStore.remove(key);
    this.letters.value = this.letters.value.filter((letter) => letter.key !== key);
  }

  private add(change: NoteChange, state: Pick<Letter, "box" | "refusal"> = {}): void {
    this.lastStamp = Math.max(Date.now(), this.lastStamp + 1);
    const key = `outbox.2.${this.last.layoutId}.${this.lastStamp}.${change.id}.${this.last.person}`;
    const fleeting = !browserStore.set(key, base64Encode(toBinary(NoteChangeSchema, change)));
    this.letters.value = [...this.letters.value, { key, change, fleeting, ...state }];
    void this.pump();
  }

  private update(key: string, state: Pick<Letter, "due" | "refusal">): void {
    this.letters.value = this.letters.value.map((letter) => (letter.key === key ? { ...letter, ...state } : letter));
    void this.pump();
  }

  /** Takes up what earlier visits and other tabs have left. Keys of version 1 do not say who wrote. */
  private resume(sender: Sender): void {
    const { layoutId, person, signsIn } = (this.last = sender);
    const known = new Map(this.letters.value.map((letter) => [letter.key, letter]));
    const unsigned = signsIn === undefined ? [] : browserStore.keys(`outbox.1.${layoutId}.`);
    const signed = browserStore
      .keys(`outbox.2.${layoutId}.`)
      .filter((key) => signsIn === false || key.endsWith(`.${person}`));
    // One that another tab has delivered may still have a box waiting here.
    const boxed = this.letters.value.flatMap(({ key, box }) => (box && key.endsWith(`.${person}`) ? key : []));
    this.letters.value = [...new Set([...unsigned, ...signed, ...boxed])]
      .sort()
      .flatMap((key) => known.get(key) ?? stored(key, signsIn && unsigned.includes(key) ? UNSIGNED : undefined));
    void this.pump();
  }

  private releaseBoxes(): void {
    this.letters.value = this.letters.value.map((letter) => {
      if (letter.fleeting) return letter;
      letter.box?.release();
      return { ...letter, box: undefined };
    });
  }

  private async pump(): Promise<void> {
    if (this.sending) return;
    this.sending = true;
    const next = () => untracked(this.sender) && this.letters.peek().find(({ refusal, due }) => !refusal || due);
    for (let letter = next(); letter; letter = next()) await this.deliver(letter);
    this.sending = false;
  }

  private async deliver({ key, change }: Letter): Promise<void> {
    const box = () => this.letters.peek().find((letter) => letter.key === key)?.box;
    try {
      await this.calls.call(Review.method.change, change);
      box()?.release();
    } catch (error) {
      if (error instanceof CallFailed && (error.quiet || error.kind === Failure_Kind.BUSY)) {
        return new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
      // Another tab may have delivered it, and then later changes that it now conflicts with.
      const delivered = !box() && browserStore.get(key) === undefined;
      if (!delivered && !box() && isWorthKeeping(change)) {
        this.update(key, { refusal: messageOf(error), due: false });
        if (error instanceof CallFailed && error.kind === Failure_Kind.UNAVAILABLE) {
          setTimeout(() => this.update(key, { due: true }), UNAVAILABLE_RETRY_MS);
        }
        return;
      }
      if (!delivered) (box()?.refuse ?? this.report)(error);
    }
    this.discard(key);
  }
}

function stored(key: string, refusal: string | undefined): Letter[] {
  try {
    const change = fromBinary(NoteChangeSchema, base64Decode(browserStore.get(key) ?? ""));
    return change.id ? [{ key, change, refusal }] : [];
  } catch {
    return [];
  }
}
