import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { expect, test } from "vitest";
import { chromiumSuite, DESKTOP, PHONE } from "./support/chromium_suite";
import { flipped, inkNear, tapAt } from "./support/measuring";
import { crop, expectSamePicture, expectSameView } from "./support/pictures";
import { eventually } from "./support/process";
import { MARKUP_NAME } from "./support/test_chip";

const suite = chromiumSuite();

test("the mirrored view swaps left and right, says so, and reads true coordinates", async () => {
  const { user, server } = suite;
  await user.open(server.link());
  const plain = await user.change(() => user.page.turnWheel({ x: 200, y: 150 }, -360));
  const picture = await user.picture();
  await user.change(() => user.keys("Shift", "M"));
  // Samples and stipples lie on the screen's grid, so the two are close and not equal.
  expectSameView(await user.picture(), flipped(picture), 1);

  const { x, y, width, height } = await user.box(".picture canvas");
  await user.page.moveMouse({ x: x + width / 2 + 100, y: y + height / 2 });
  await eventually(async () => {
    const [xUm] = await user.texts(".coordinates .number");
    expect((plain.xUm - Number(xUm)) / plain.umPerCssPx).toBeCloseTo(100, -0.5);
  });
  await user.change(() => user.click(".canvas-sign", "Mirrored"));
  expectSamePicture(await user.picture(), picture);
});

test("a right drag zooms to its box, unless Escape gives it up, and up and left zooms out", async () => {
  const { user, server, tab } = suite;
  await user.open(server.link());
  const whole = await user.view();
  const { x, y, width, height } = await user.box(".picture canvas");
  const rightDrag = async (parts: [number, number], beforeLifting?: () => Promise<void>) => {
    await tab.mouse.move(x + width * parts[0], y + height * parts[0]);
    await tab.mouse.down({ button: "right" });
    await tab.mouse.move(x + width * parts[1], y + height * parts[1], { steps: 2 });
    await beforeLifting?.();
    await tab.mouse.up({ button: "right" });
  };
  await rightDrag([0.6, 0.7], () => user.keys("Escape"));
  const close = await user.move(() => rightDrag([0.25, 0.5]));
  expect(whole.umPerCssPx / close.umPerCssPx).toBeCloseTo(4 * 0.94, 1);
  expect((whole.xUm - close.xUm) / whole.umPerCssPx).toBeCloseTo(width / 8, -0.5);
  expect((await user.move(() => rightDrag([0.75, 0.25]))).umPerCssPx / close.umPerCssPx).toBeCloseTo(2, 1);
});

test("on a phone, the zoom tool takes a finger's box and the minimap a tap", async () => {
  const user = await suite.join(PHONE);
  await user.open(suite.server.link());
  await user.takeTool("Zoom to a box");
  const [from, to] = [await user.pointAt(20, 40), await user.pointAt(40, 20)];
  const close = await user.move(() => user.drag(from, { x: to.x - from.x, y: to.y - from.y }));
  expect([close.xUm, close.yUm]).toEqual([expect.closeTo(30, 0), expect.closeTo(30, 0)]);

  const { x, y, width, height } = await user.box(".minimap canvas");
  const moved = await user.move(() => user.clickAt({ x: x + 0.8 * width, y: y + 0.5 * height }));
  expect(moved.umPerCssPx).toBeCloseTo(close.umPerCssPx, 6);
  expect([moved.xUm, moved.yUm]).toEqual([expect.closeTo(82, -1), expect.closeTo(30, -1)]);
});

test("an undefined cell is marked and named, and the grid covers the view", async () => {
  const user = await suite.join(DESKTOP);
  await user.open(suite.server.link());
  const [origin, middle] = [await user.pointAt(0, 0), await user.pointAt(50, 30)];
  await eventually(async () => expect(await inkNear(user, { x: origin.x + 60, y: origin.y }, 8)).toBeGreaterThan(50));
  expect(await inkNear(user, middle, 4)).toBe(0);
  await user.keys("g");
  await user.awaitText(".canvas-sign", /^Grid \d+ µm$/);
  await eventually(async () => expect(await inkNear(user, middle, 4)).toBe(15));
});

test("the inspector shows markup in names as text, and Escape deselects", async () => {
  const user = await suite.join(DESKTOP);
  await user.open(suite.server.link());
  await user.click(".layer-row", "metal1");
  await user.click(".layer-row", "metal2");
  let tries = 0;
  await eventually(async () => {
    await tapAt(user, 20 + (tries++ % 60), 30);
    expect(await user.texts(".canvas-card strong")).toEqual([`${MARKUP_NAME} 1/0`]);
  });
  await eventually(async () => {
    await user.keys("Escape");
    expect(await user.texts(".canvas-card")).toEqual([]);
  });
});

test("the exported picture is the sharp one, with rulers and a scale bar", async () => {
  const { user, server, tab } = suite;
  const session = await tab.createCDPSession();
  await session.send("Browser.setDownloadBehavior", { behavior: "allow", downloadPath: server.folder });
  await user.open(server.link());
  await user.keys("r");
  await user.choose("Ruler settings");
  await user.choose("Snap to edges and corners");
  await user.move(() => user.keys("z"));
  const { x, y, width } = await user.box(".picture canvas");
  for (const along of [200, 300]) await user.clickAt({ x: x + along, y: y + 250 });
  await user.keys("e");
  const saved = await eventually(() => PNG.sync.read(readFileSync(join(server.folder, "routing.png"))));

  const reference = await user.reference(server);
  const above = { x: 0, y: 0, width, height: 200 };
  expect([saved.width, saved.height]).toEqual([reference.width, reference.height]);
  expectSamePicture(crop(saved, above), crop(reference, above));
  const colorAt = (left: number, top: number) => [...crop(saved, { x: left, y: top, width: 1, height: 1 }).data];
  expect(colorAt(250, 232), "the ruler's tag").not.toEqual([
    ...crop(reference, { x: 250, y: 232, width: 1, height: 1 }).data,
  ]);
  expect(colorAt(40, saved.height - 24), "the scale bar").toEqual([0xf4, 0xf7, 0xfb, 255]);

  await user.keys("Shift", "E");
  await user.awaitText(".notice", "Copied the picture.");
});

test("the whole cell lies clear of the tools, and a tablet's menu fits its screen", async () => {
  const user = await suite.join({ width: 1024, height: 768, touch: true });
  await user.open(suite.server.link());
  const tools = await user.box(".tool-bar");
  expect((await user.pointAt(0, 0)).x).toBeGreaterThan(tools.x + tools.width);

  await user.choose("Menu");
  const { y, height } = await eventually(() => user.box(".theme-choice"));
  expect(y + height).toBeLessThanOrEqual(768);
});
