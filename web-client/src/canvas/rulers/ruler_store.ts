import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { base64Decode, base64Encode } from "@bufbuild/protobuf/wire";
import { batch, signal } from "@preact/signals";
import { RulerListSchema, type Ruler } from "../../generated/ruler_pb";
import { tabStore } from "../../storage";
import { lastHistory } from "../actions";
import { isRuler } from "./ruler";

export const MAX_RULERS = 500;
const MAX_UNDO_STEPS = 100;

export const encodeRulers = (rulers: readonly Ruler[]): Uint8Array =>
  toBinary(RulerListSchema, create(RulerListSchema, { rulers: [...rulers] }));

/** Leaves out whatever is damaged. */
export function decodeRulers(bytes: Uint8Array | string): Ruler[] {
  try {
    const { rulers } = fromBinary(RulerListSchema, typeof bytes === "string" ? base64Decode(bytes) : bytes);
    return rulers.filter(isRuler).slice(-MAX_RULERS);
  } catch {
    return [];
  }
}

/** The newest rulers that encode to `maxBytes` or less. */
export function encodeNewest(rulers: readonly Ruler[], maxBytes: number): Uint8Array {
  let room = maxBytes;
  const lastTooMany = rulers.findLastIndex((ruler) => (room -= encodeRulers([ruler]).length) < 0);
  return encodeRulers(rulers.slice(lastTooMany + 1));
}

/** This tab's rulers on one top cell, with their history. */
export class RulerStore {
  readonly rulers = signal<readonly Ruler[]>([]);
  /** One of `rulers`. */
  readonly chosen = signal<Ruler | undefined>(undefined);
  readonly past = signal<readonly (readonly Ruler[])[]>([]);
  readonly future = signal<readonly (readonly Ruler[])[]>([]);
  private key: string | undefined;

  constructor(private readonly storage: Pick<typeof tabStore, "get" | "set"> = tabStore) {}

  /** The rulers of `formerTop` go along to its new name. */
  open(layoutId: string, topName: string, formerTop?: string): void {
    const keyOf = (name: string) => `rulers.1.${layoutId}.${name}`;
    const [before, key] = [this.key, keyOf(topName)];
    if (key === before) return;
    this.key = key;
    if (formerTop && before === keyOf(formerTop)) {
      this.storage.set(before, "");
      this.show(this.rulers.value);
      return;
    }
    batch(() => {
      this.past.value = this.future.value = [];
      this.chosen.value = undefined;
      this.rulers.value = decodeRulers(this.storage.get(key) ?? "");
    });
  }

  /** Puts `ruler` in the place of `old` if that is still there, and otherwise adds it. */
  put(ruler: Ruler, old?: Ruler): void {
    const rulers = this.rulers.value;
    const at = old ? rulers.indexOf(old) : -1;
    if (at < 0 && rulers.length >= MAX_RULERS) throw new Error(`A cell takes ${MAX_RULERS} rulers. Delete some first.`);
    this.change(at < 0 ? [...rulers, ruler] : rulers.with(at, ruler));
    this.chosen.value = ruler;
  }

  /** As one step of the history. */
  replace(successors: ReadonlyMap<Ruler, Ruler>): void {
    if (successors.size) this.change(this.rulers.value.map((ruler) => successors.get(ruler) ?? ruler));
  }

  remove(ruler: Ruler): void {
    if (this.rulers.value.includes(ruler)) this.change(this.rulers.value.filter((other) => other !== ruler));
  }

  clear(): void {
    if (this.rulers.value.length) this.change([]);
  }

  undo(): void {
    this.travel(this.past, this.future);
  }

  redo(): void {
    this.travel(this.future, this.past);
  }

  private travel(from: RulerStore["past"], to: RulerStore["past"]): void {
    const rulers = from.value.at(-1);
    if (!rulers) return;
    from.value = from.value.slice(0, -1);
    to.value = [...to.value, this.rulers.value];
    this.show(rulers);
  }

  private change(rulers: readonly Ruler[]): void {
    this.past.value = [...this.past.value, this.rulers.value].slice(-MAX_UNDO_STEPS);
    this.future.value = [];
    lastHistory.value = "rulers";
    this.show(rulers);
  }

  private show(rulers: readonly Ruler[]): void {
    if (this.chosen.value && !rulers.includes(this.chosen.value)) this.chosen.value = undefined;
    this.rulers.value = rulers;
    if (this.key) this.storage.set(this.key, base64Encode(encodeRulers(rulers)));
  }
}
