import { create, toBinary } from "@bufbuild/protobuf";
import { base64Encode } from "@bufbuild/protobuf/wire";
import { signal } from "@preact/signals";
import { beforeEach, expect, test, vi } from "vitest";
import { Failure_Kind } from "../../src/generated/diecast_pb";
import { NoteChangeSchema, type NoteChange } from "../../src/generated/review_pb";
import { CallFailed, type Calls } from "../../src/net/calls";
import { clustered } from "../../src/review/clusters";
import { Outbox } from "../../src/review/outbox";
import { browserStore } from "../../src/storage";

const reply = (id: string) => create(NoteChangeSchema, { id, action: { case: "reply", value: id } });

/** A page whose calls wait for the test to settle them. */
function openPage(person = "designer", signsIn = false) {
  const epoch = signal(1);
  const sent: { id: string; answer: () => void; fail: (error: CallFailed) => void }[] = [];
  const call = (_: unknown, { id }: NoteChange) => new Promise<void>((answer, fail) => sent.push({ id, answer, fail }));
  const report = vi.fn();
  const sender = () => (epoch.value ? { layoutId: "layout", person, signsIn } : undefined);
  const outbox = new Outbox({ epoch, call: call as unknown as Calls["call"] }, sender, report);
  const nth = (count: number) => vi.waitUntil(() => sent[count - 1], { timeout: 60_000, interval: 5 });
  return { epoch, sent, nth, outbox, report };
}

/** As in a browser, its keys are its own properties. */
class FakeStorage {
  [key: string]: unknown;
  getItem(key: string) {
    return this[key] ?? null;
  }
  setItem(key: string, value: string) {
    this[key] = value;
  }
  removeItem(key: string) {
    Reflect.deleteProperty(this, key);
  }
}

beforeEach(() => void vi.stubGlobal("localStorage", new FakeStorage()));

test("a change whose answer was lost is sent again by the next page, under the same id and in order", async () => {
  const first = openPage();
  const boxFreed = first.outbox.send(reply("one"));
  (await first.nth(1)).fail(new CallFailed("offline", ""));
  first.epoch.value = 0;
  await boxFreed;
  first.outbox.post(reply("two"));

  const second = openPage();
  (await second.nth(1)).answer();
  (await second.nth(2)).answer();
  await vi.waitUntil(() => !second.outbox.letters.value.length);
  expect(second.sent.map(({ id }) => id)).toEqual(["one", "two"]);
  expect(openPage().sent).toEqual([]);
});

test("what one signed-in user left unsent waits for them, and no other sees or sends it", async () => {
  const designer = openPage("designer", true);
  designer.epoch.value = 0;
  designer.outbox.post(reply("left"));

  const lead = openPage("lead", true);
  expect([lead.sent, lead.outbox.letters.value]).toEqual([[], []]);
  const back = openPage("designer", true);
  expect((await back.nth(1)).id).toBe("left");
});

test("without sign-in, a browser that has a new credential still sends what it wrote under the old", async () => {
  const old = openPage("old");
  old.epoch.value = 0;
  old.outbox.post(reply("left"));
  expect((await openPage("new").nth(1)).id).toBe("left");
});

test("a change that was stored without its writer is sent, but with sign-in only on request", async () => {
  browserStore.set("outbox.1.layout.1700000000000.left", base64Encode(toBinary(NoteChangeSchema, reply("left"))));
  const { outbox, sent, nth } = openPage("designer", true);
  expect([sent, outbox.refused.value.length]).toEqual([[], 1]);
  outbox.retry();
  expect((await nth(1)).id).toBe("left");
  expect((await openPage().nth(1)).id).toBe("left");
});

test("a refusal goes back to the text box, or else keeps the text until it is retried", async () => {
  const { outbox, nth, report } = openPage();
  const full = new CallFailed(Failure_Kind.UNAVAILABLE, "The disk is full.");
  const boxed = expect(outbox.send(reply("boxed"))).rejects.toBe(full);
  outbox.post(reply("queued"));
  (await nth(1)).fail(full);
  await boxed;
  (await nth(2)).fail(full);
  await vi.waitUntil(() => outbox.refused.value.length);
  expect(outbox.letters.value.map(({ change, refusal }) => [change.id, refusal])).toEqual([["queued", full.message]]);
  expect(browserStore.keys("outbox")).toHaveLength(1);
  expect(report).not.toHaveBeenCalled();

  outbox.retry();
  (await nth(3)).fail(new CallFailed(Failure_Kind.BUSY, ""));
  expect((await nth(4)).id).toBe("queued");
});

test("a waiting change that meets a server without its database is sent again by itself", async () => {
  const { outbox, nth } = openPage();
  outbox.post(reply("queued"));
  (await nth(1)).fail(new CallFailed(Failure_Kind.UNAVAILABLE, "The database is away."));
  (await nth(2)).answer();
  await vi.waitUntil(() => !outbox.letters.value.length);
  expect(browserStore.keys("outbox")).toEqual([]);
});

test("offline, with nowhere to store a change, its text stays in the box until the server has it", async () => {
  vi.stubGlobal("localStorage", undefined);
  const { outbox, epoch, nth } = openPage();
  epoch.value = 0;
  const boxFreed = outbox.send(reply("fleeting"));
  expect(outbox.letters.value.map(({ box }) => !!box)).toEqual([true]);
  epoch.value = 2;
  (await nth(1)).answer();
  await boxFreed;
});

test("clusters hold every pin once, each near its cluster, and no two clusters are near each other", () => {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 0x7fffffff) / 0x7fffffff - 0.5;
  const pins = Array.from({ length: 2000 }, () => ({ x: random() * 900, y: random() * 900 }));
  const clusters = clustered(pins, (pin) => pin, 40);
  const near = (a: (typeof pins)[0], b: typeof a) => Math.max(Math.abs(a.x - b.x), Math.abs(a.y - b.y)) < 40;
  expect(clusters.flatMap(({ items }) => items.map((pin) => pins.indexOf(pin))).sort((a, b) => a - b)).toEqual([
    ...pins.keys(),
  ]);
  expect(clusters.every(({ at, items }) => items.every((pin) => near(pin, at)))).toBe(true);
  expect(clusters.some((a) => clusters.some((b) => a !== b && near(a.at, b.at)))).toBe(false);
});
