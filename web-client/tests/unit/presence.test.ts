import { create, fromBinary, toBinary, type MessageInitShape } from "@bufbuild/protobuf";
import { signal } from "@preact/signals";
import { expect, test } from "vitest";
import { EventSchema, ReplySchema } from "../../src/generated/diecast_pb";
import { FollowRequestSchema, MemberSchema, RoomNewsSchema, SightSchema } from "../../src/generated/presence_pb";
import { Calls } from "../../src/net/calls";
import { Cursor, TRAIL_MS } from "../../src/presence/cursors";
import { Following } from "../../src/presence/following";
import { initialsOf } from "../../src/presence/looks";
import { People } from "../../src/presence/people";
import { boxOf, fittedTo } from "../../src/presence/sights";
import { visibleBox } from "../../src/view/camera";

const sightAt = (x: number, orientation = 0) =>
  create(SightSchema, { grid: { dbuPerPx: 3, orientation }, viewport: { x, y: -500, width: 1920, height: 1080 } });

test("a leader's view fits whole into another screen, at one scale through a pan", () => {
  const phone = { width: 480, height: 900 };
  const [theirs, own] = [boxOf(sightAt(70, 5)), visibleBox(fittedTo(sightAt(70, 5), phone), phone)];
  expect([own.y0, own.y1, own.x0 + own.x1]).toEqual([theirs.y0, theirs.y1, theirs.x0 + theirs.x1]);
  expect(own.x0).toBeLessThan(theirs.x0);
  const odd = { width: 1001, height: 777 };
  expect(fittedTo(sightAt(1e9), odd).dbuPerPx).toBe(fittedTo(sightAt(3), odd).dbuPerPx);
});

test("a cursor glides, and a laser that goes dark starts a new stroke", () => {
  const cursor = new Cursor();
  cursor.move({ x: 0, y: 0, shown: true, laser: false }, 0);
  cursor.move({ x: 90, y: 0, shown: true, laser: false }, 100);
  expect([cursor.at(115).x, cursor.at(500).x]).toEqual([30, 90]);
  for (const [step, shown] of [true, true, false, true].entries())
    cursor.move({ x: step, y: 0, shown, laser: true }, 200);
  expect(cursor.strokes.map((stroke) => stroke.length)).toEqual([2, 1]);
  cursor.move({ x: 0, y: 0, shown: true, laser: true }, 200 + TRAIL_MS);
  expect(cursor.strokes.flat()).toHaveLength(1);
});

test("initials are whole characters", () => {
  expect(["lead", "Analog Design Lead", "𠮷田 太郎", "Guest 417"].map(initialsOf)).toEqual(["L", "AL", "𠮷太", "417"]);
});

/** A page at seat 1, with a server that agrees to everything. */
async function openRoom() {
  const calls = new Calls();
  const asked: number[] = [];
  const people = new People(calls, { signIn: signal(undefined) });
  const following = new Following(calls, people, () => undefined);
  const answer = toBinary(MemberSchema, create(MemberSchema, { seat: 1 }));
  const socket: Parameters<Calls["attach"]>[0] = {
    expectAnswer: () => undefined,
    send: (message) => {
      if (message.case !== "call") return;
      const { id, type, request = new Uint8Array() } = message.value;
      if (type === FollowRequestSchema.typeName) asked.push(fromBinary(FollowRequestSchema, request).seat);
      calls.receive({ case: "reply", value: create(ReplySchema, { id, body: { case: "answer", value: answer } }) });
    },
  };
  const hear = async (news: MessageInitShape<typeof RoomNewsSchema>) => {
    await new Promise((resolve) => setTimeout(resolve));
    const body = toBinary(RoomNewsSchema, create(RoomNewsSchema, news));
    calls.receive({ case: "event", value: create(EventSchema, { type: RoomNewsSchema.typeName, body }) });
  };
  calls.attach(socket, 0);
  await hear({ afresh: true, members: [{ seat: 2, person: { id: "designer" } }], summoner: 2 });
  await hear({ guidance: { leader: 2 } });
  return { following, asked, hear };
}

test("a leader who reconnects is followed again, and nobody else in their place", async () => {
  const { following, asked, hear } = await openRoom();
  await hear({ left: [2], guidance: { leader: 0 }, members: [{ seat: 3, person: { id: "guest" } }] });
  await hear({ members: [{ seat: 4, person: { id: "designer" } }] });
  expect(asked).toEqual([2, 0, 4]);
  expect(following.active.value).toBe(true);
});

test("a follower whose leader turns to follow it gives way", async () => {
  const { following, hear } = await openRoom();
  await hear({ members: [{ seat: 2, person: { id: "designer" }, follows: 1 }], guidance: { leader: 0 } });
  expect(following.chosen.value).toBeUndefined();
});
