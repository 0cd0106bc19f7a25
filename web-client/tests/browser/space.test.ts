import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { poseFrom } from "../../src/views/portable_pose";
import { middleOf, toScreen, type Point } from "../../src/view/camera";
import type { Xyz } from "../../src/view/eye";
import { cameraOf, type Stance } from "../../src/view/stance";
import type { KeptView } from "../../src/views/tab_view";
import { readLink } from "../../src/views/view_text";
import { chromiumSuite } from "./support/chromium_suite";
import type { ChromiumUser } from "./support/chromium_user";
import { cell, library, rectangle } from "./support/gds";
import { inkNear } from "./support/measuring";
import { expectSamePicture } from "./support/pictures";
import { eventually } from "./support/process";
import { download, enter } from "./support/reviewing";
import { Server } from "./support/server";

/** A plate of layer 1 from 0 to 1 um high, under a bridge of layer 2 from 3 to 4 um. */
function writeBridge(folder: string): string {
  const slab = (layer: number, bottomNm: number) =>
    `LayerStart: m${layer}\nLayer: ${layer}\nHeight: ${bottomNm}\nThickness: 1000\nMetal: 1\nShow: 1\nLayerEnd\n`;
  const shapes = [...rectangle(1, 0, 0, 20_000, 20_000), ...rectangle(2, 0, 8000, 20_000, 4000)];
  writeFileSync(join(folder, "bridge.gds"), library([cell("bridge", shapes)]));
  writeFileSync(join(folder, "stack.txt"), slab(1, 0) + slab(2, 3000));
  return join(folder, "bridge.gds");
}

const folder = mkdtempSync(join(tmpdir(), "diecast-space-"));
afterAll(() => rmSync(folder, { recursive: true }));
const suite = chromiumSuite(() => Server.serve(writeBridge(folder), "--stack", join(folder, "stack.txt")));

const LEANING = "box=-5,-1,25,21&3d=55,0,1";
const ON_BRIDGE: Xyz = { x: 15, y: 10, z: 4 };
const ON_PLATE: Xyz = { x: 15, y: 4, z: 1 };
const SMALL_PHONE = { width: 360, height: 520, touch: true };

/** Where the page last rested, in micrometres and CSS pixels. */
async function stanceOf(user: ChromiumUser): Promise<Stance> {
  const stored = await user.tab.evaluate(() =>
    sessionStorage.getItem(Object.keys(sessionStorage).find((key) => key.startsWith("diecast.view")) ?? ""),
  );
  const { box, space } = readLink((JSON.parse(stored ?? "") as KeptView).text).view ?? {};
  if (!box || !space) throw new Error("The view is not in 3D");
  const dbuPerPx = (box.x1 - box.x0) / (await user.box(".picture canvas")).width;
  return { ...poseFrom(space, 1), ...middleOf(box), dbuPerPx };
}

async function pixelOf(user: ChromiumUser, pointUm: Xyz): Promise<Point> {
  const canvas = await user.box(".picture canvas");
  const { x, y } = toScreen(cameraOf(await stanceOf(user), canvas), pointUm);
  return { x: Math.round(x + canvas.x), y: Math.round(y + canvas.y) };
}

async function expectAt(user: ChromiumUser, pointUm: Xyz, at: Point, slackPx = 3): Promise<void> {
  const { x, y } = await pixelOf(user, pointUm);
  expect(Math.hypot(x - at.x, y - at.y)).toBeLessThanOrEqual(slackPx);
}

/** Does something that changes the view, and waits for it to rest. */
async function move(user: ChromiumUser, action: () => Promise<unknown>): Promise<Stance> {
  const before = await stanceOf(user).catch(() => undefined);
  await action();
  await eventually(async () => expect(await stanceOf(user)).not.toEqual(before));
  return stanceOf(user);
}

async function openInSpace(user: ChromiumUser, view = LEANING): Promise<ChromiumUser> {
  await user.open(`${suite.server.link()}&${view}`);
  await eventually(() => stanceOf(user));
  return user;
}

test("3D opens on the same spot, puts away what is flat, and gives the 2D picture back", async () => {
  const { user, server } = suite;
  await user.open(`${server.link()}&box=8,6,20,14`);
  const [flat, flatPicture] = [await user.view(), await user.picture()];
  await user.takeTool("Ruler");
  await user.choose("3D");
  await eventually(async () =>
    expect(await stanceOf(user)).toMatchObject({ tiltDeg: 55, z: expect.closeTo(4) as number }),
  );
  expect(await user.view()).toEqual(flat);
  expect(await user.tab.$('.tool-bar [aria-label="Ruler"]')).toBeNull();
  await user.awaitStatus("Sharp");
  expect(await user.texts(".canvas-sign")).toEqual([]);
  expect((await user.picture()).data.equals(flatPicture.data)).toBe(false);

  await user.keys("Shift", "V");
  await eventually(() => expect(stanceOf(user)).rejects.toThrow());
  await user.awaitStatus("Sharp");
  expectSamePicture(await user.picture(), flatPicture);
});

test("the mouse orbits, pans and flies about the point under it, and keys and the cube turn the view", async () => {
  const user = await openInSpace(suite.user);
  const at = await pixelOf(user, ON_BRIDGE);
  await user.page.moveMouse(at);
  await eventually(async () => expect(Number((await user.texts(".coordinates .number"))[1])).toBeCloseTo(10, 0));
  const orbited = await move(user, () => user.drag(at, { x: 100, y: 40 }));
  expect([orbited.turnDeg, orbited.tiltDeg]).toEqual([expect.closeTo(30), expect.closeTo(43)]);
  await expectAt(user, ON_BRIDGE, at);

  const nearer = await move(user, () => user.page.turnWheel(at, -240));
  expect(orbited.dbuPerPx / nearer.dbuPerPx).toBeCloseTo(2, 2);
  await expectAt(user, ON_BRIDGE, at);

  await user.tab.keyboard.down("Shift");
  await move(user, () => user.drag(at, { x: -60, y: 30 }));
  await user.tab.keyboard.up("Shift");
  await expectAt(user, ON_BRIDGE, { x: at.x - 60, y: at.y + 30 }, 4);

  expect((await move(user, () => user.keys("Control", "ArrowLeft"))).turnDeg).toBeCloseTo(45);
  const above = await move(user, () => user.click('.view-cube [aria-label="Look from above"]'));
  expect([above.tiltDeg, above.turnDeg]).toEqual([0, 0]);
});

test("the picture turns with the pointer while the server says nothing", async () => {
  const user = await openInSpace(suite.user);
  const before = await user.picture();
  suite.server.relay.hold();
  try {
    await move(user, async () => user.drag(await pixelOf(user, ON_PLATE), { x: 60, y: 0 }));
    const turned = await user.picture();
    expect(turned.data.equals(before.data)).toBe(false);
    const canvas = await user.box(".picture canvas");
    const colourAt = (image: typeof before, { x, y }: Point) =>
      image.data.readUInt32BE(4 * ((y - canvas.y) * image.width + x));
    const near = await pixelOf(user, { x: 4, y: 4, z: 1 });
    expect(colourAt(turned, near)).not.toBe(colourAt(before, { x: 0, y: canvas.y }));
  } finally {
    suite.server.relay.release();
  }
});

test("a finger orbits, two pinch and twist, and a tap inspects the layer that it is on", async () => {
  const user = await openInSpace(await suite.join(SMALL_PHONE));
  // Straight down, this spot would be on the bridge.
  await user.clickAt(await pixelOf(user, { x: 15, y: 9, z: 1 }));
  await user.awaitText(".canvas-card strong", /1\/0/);
  const corner = await pixelOf(user, { x: 20, y: 0, z: 1 });
  await eventually(async () => expect(await inkNear(user, corner, 3)).toBeGreaterThan(0));
  await user.choose("Deselect");
  await user.clickAt(await pixelOf(user, ON_BRIDGE));
  await user.awaitText(".canvas-card strong", /2\/0/);
  await user.choose("Deselect");

  const orbited = await move(user, () => user.drag({ x: 150, y: 250 }, { x: -50, y: 0 }));
  expect(orbited.turnDeg).toBeCloseTo(-15);
  const fingers = (apart: number, rad: number) =>
    [-1, 1].map((side) => ({ x: 170 + side * apart * Math.cos(rad), y: 240 - side * apart * Math.sin(rad) }));
  const pinched = await move(user, () => user.touch(...[0, 1, 2, 3, 4, 5].map((n) => fingers(40 + 10 * n, 0.15 * n))));
  expect(orbited.dbuPerPx / pinched.dbuPerPx).toBeGreaterThan(1.5);
  expect(pinched.turnDeg - orbited.turnDeg).toBeGreaterThan(20);
  expect(pinched.tiltDeg).toBe(55);
});

test("settings reach the picture and the link, a comment keeps them and its layer, and the view can be saved", async () => {
  const user = await enter(suite.user, "Lead", `${suite.server.link()}&${LEANING}`);
  await user.openPanel("3D settings");
  await move(user, () => user.choose("Orthographic"));
  await user.tab.focus('input[aria-label="Height"]');
  await move(user, () => user.keys("Home"));
  await user.choose("Clip to a box");
  const { staging } = await move(user, async () => {
    const [from, to] = [await pixelOf(user, { x: 10, y: 2, z: 1 }), await pixelOf(user, { x: 18, y: 14, z: 1 })];
    await user.drag(from, { x: to.x - from.x, y: to.y - from.y });
  });
  expect(staging).toMatchObject({
    exaggeration: 0.25,
    clip: { x0: expect.closeTo(10, 0) as number, y1: expect.closeTo(14, 0) as number },
  });
  await eventually(() => expect(user.tab.url()).toMatch(/3d=55,0,.*&ortho=1&stretch=0\.25&clip=/));

  const onPlate = { ...ON_PLATE, z: 0.25 };
  await user.takeTool("Comment");
  await user.clickAt(await pixelOf(user, onPlate));
  await user.fill("Write a comment", "Here");
  await user.click(".review-draft button", "Post");
  await eventually(async () => expect(await inkNear(user, await pixelOf(user, onPlate), 2)).toBeGreaterThan(0));
  expect(await download(user, suite.server, () => user.page.press("e"))).toContain("PNG");

  const report = (format: string) =>
    suite.server.run("report", suite.server.chip, "--data", suite.server.data, "--format", format);
  const [comment] = (JSON.parse(await report("json")) as { comments: object[] }).comments;
  expect(comment).toMatchObject({ view: { "3d": { tilt_deg: 55 } }, figure: { layer: 1 } });
  expect(await report("html")).toContain("data:image/jpeg");
});

test("a follower is taken into 3D, sees the leader's cursor on the same spot, and comes out again", async () => {
  const lead = await enter(suite.user, "Lead", suite.server.link());
  const vendor = await enter(await suite.join(SMALL_PHONE), "Vendor", suite.server.link());
  await vendor.choose("People");
  await vendor.choose("Start following Lead");
  await vendor.awaitText(".follow-banner", "Following Lead");
  await lead.choose("3D");
  await eventually(async () => expect(await stanceOf(vendor)).toMatchObject({ tiltDeg: expect.closeTo(55) as number }));
  await vendor.awaitStatus("Sharp");
  await eventually(async () => {
    await lead.page.moveMouse(await pixelOf(lead, ON_PLATE));
    expect(await inkNear(vendor, await pixelOf(vendor, ON_PLATE), 4, true)).toBeGreaterThan(0);
  });
  await lead.choose("3D");
  await eventually(() => expect(stanceOf(vendor)).rejects.toThrow());
  await vendor.expectExactPicture(suite.server);
});

test("without a stack, the page says that heights are nominal", async () => {
  const server = await Server.serve((own) => {
    writeFileSync(join(own, "plate.gds"), library([cell("plate", rectangle(1, 0, 0, 9000, 9000))]));
    return join(own, "plate.gds");
  });
  try {
    await suite.user.open(`${server.link()}&3d=55,0,0`);
    await suite.user.awaitText(".canvas-sign", "Heights are nominal");
  } finally {
    await server.close();
  }
});
