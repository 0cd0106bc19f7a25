import { expect, test } from "vitest";
import { chromiumSuite, PHONE } from "./support/chromium_suite";
import type { ChromiumUser } from "./support/chromium_user";
import { eventually } from "./support/process";
import { sendReply, stored } from "./support/reviewing";
import { MARKUP_NAME, SPARE_CELL } from "./support/test_chip";

const suite = chromiumSuite();

async function enter(user: ChromiumUser, name: string): Promise<ChromiumUser> {
  await user.open(suite.server.link());
  await user.choose("People");
  await user.choose("Rename");
  await user.fill("Your name", name);
  await user.choose("Save");
  await eventually(async () => expect(await user.texts(".name-form")).toEqual([]));
  return user;
}

/** The follower has the leader's centre, and just fits the leader's canvas into its own. */
async function expectSameView(follower: ChromiumUser, leader: ChromiumUser): Promise<void> {
  await eventually(async () => {
    const [own, led] = [await follower.view(), await leader.view()];
    const [ownBox, ledBox] = [await follower.box(".picture canvas"), await leader.box(".picture canvas")];
    const fit = Math.max(ledBox.width / ownBox.width, ledBox.height / ownBox.height);
    expect(own.umPerCssPx / led.umPerCssPx).toBeCloseTo(fit, 3);
    expect(Math.hypot(own.xUm - led.xUm, own.yUm - led.yUm)).toBeLessThan(own.umPerCssPx);
    expect([own.topCell, own.orientation]).toEqual([led.topCell, led.orientation]);
  });
}

/** How many pixels of exactly this colour are drawn over the layout. */
const countPainted = (user: ChromiumUser, rgb: number[]) =>
  user.tab.$$eval(
    "canvas.overlay-canvas",
    (canvases, wanted) =>
      canvases
        .flatMap((canvas) => canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [])
        .map((data) => data.filter((_, at) => at % 4 === 0 && wanted.every((byte, n) => data[at + n] === byte)).length)
        .reduce((sum, count) => sum + count, 0),
    rgb,
  );

/** Returns what gives every notice that has shown since, however briefly. */
async function recordNotices({ tab }: ChromiumUser): Promise<() => Promise<string>> {
  const seen = await tab.evaluateHandle(() => {
    const texts = new Set<string>();
    const note = () => texts.add(document.querySelector(".notice")?.textContent ?? "");
    new MutationObserver(note).observe(document.body, { subtree: true, childList: true, characterData: true });
    return texts;
  });
  return () => seen.evaluate((texts) => [...texts].join("\n"));
}

test("a phone follows a desktop, breaks away, returns, and stays through a restart", async () => {
  const designer = await enter(suite.user, MARKUP_NAME);
  const lead = await enter(await suite.join(PHONE), "Lead");
  await lead.choose("People");
  await lead.choose(`Start following ${MARKUP_NAME}`);
  await lead.awaitText(".follow-banner", `Following ${MARKUP_NAME}`);
  await designer.awaitText(".people-button", /^1/);
  expect(await lead.tab.$(".minimap:not([hidden])"), "a minimap of two whole views").toBeNull();

  await designer.change(() => designer.type("zz"));
  await designer.change(() => designer.drag({ x: 300, y: 200 }, { x: -60, y: 25 }));
  await expectSameView(lead, designer);
  await lead.expectExactPicture(suite.server);

  await designer.openPanel("Layers");
  await designer.click(".layer-row.group .layer-switch");
  await designer.page.press("l");
  await expectSameView(lead, designer);
  await eventually(() => lead.expectExactPicture(suite.server, "--layers", "1/0"));

  const own = await lead.change(() => lead.drag({ x: 200, y: 400 }, { x: 50, y: -40 }));
  await lead.awaitText(".follow-banner", "You have left");
  await designer.change(() => designer.type("o"));
  expect(await lead.view()).toEqual(own);
  await lead.choose("Return");
  await expectSameView(lead, designer);

  await suite.server.halt("SIGKILL");
  await suite.server.resume();
  await designer.awaitText(".people-button", /^1/);
  await designer.change(() => designer.type("Z"));
  await expectSameView(lead, designer);
});

test("one who comes late is offered to follow", async () => {
  const designer = await enter(suite.user, "Designer");
  await designer.change(() => designer.type("zz"));
  const lead = await enter(await suite.join(), "Lead");
  await lead.choose("Follow Designer");
  await designer.awaitText(".people-button", /^1/);

  const guest = await suite.join();
  await guest.tab.goto(suite.server.link());
  await guest.awaitText(".notice", "Designer is presenting");
  await guest.click(".notice button", "Follow");
  await expectSameView(guest, designer);
});

test("a presenter summons the room, which sees the cursor, a fading laser, rulers and another top cell", async () => {
  const designer = await enter(suite.user, "Designer");
  const lead = await enter(await suite.join(), "Lead");
  await designer.choose("Follow Lead");
  await designer.awaitText(".follow-banner", "Following Lead");
  await designer.choose("People");
  await designer.choose("Summon everybody");
  await lead.awaitText(".follow-banner", "Following Designer");
  expect(await designer.texts(".follow-banner")).toEqual([]);

  const designersColour = await lead.tab.$eval(".follow-frame", (frame) => getComputedStyle(frame).color);
  await designer.page.moveMouse({ x: 300, y: 220 });
  const rgb = designersColour.match(/\d+/g)?.map(Number) ?? [];
  await eventually(async () => expect(await countPainted(lead, rgb)).toBeGreaterThan(100));

  const LASER = [0xff, 0x2d, 0x3d];
  const DOT_PX = 150;
  await designer.page.press("x");
  let sweeps = 0;
  await eventually(async () => {
    await designer.page.moveMouse({ x: ++sweeps % 2 ? 150 : 400, y: 220 });
    expect(await countPainted(lead, LASER)).toBeGreaterThan(2 * DOT_PX);
  });
  await eventually(async () => expect(await countPainted(lead, LASER)).toBeLessThan(DOT_PX));

  const LEADERS_RULER = [0x7c, 0xc4, 0xff];
  await designer.page.press("r");
  for (const x of [200, 380]) await designer.clickAt({ x, y: 260 });
  await eventually(async () => expect(await countPainted(lead, LEADERS_RULER)).toBeGreaterThan(100));
  await lead.choose("Stop");
  await eventually(async () => expect(await countPainted(lead, LEADERS_RULER)).toBe(0));

  await lead.choose("Follow Designer");
  await designer.change(() => designer.page.goto(`${suite.server.address()}#top=${encodeURIComponent(SPARE_CELL)}`));
  await expectSameView(lead, designer);
  await lead.expectExactPicture(suite.server);
  await lead.awaitText(".follow-banner", "Following Designer");
});

test("a follower with a pen writes on a view that holds still, pans with a finger, and hears of a reply", async () => {
  const designer = await enter(suite.user, "Designer");
  const lead = await enter(await suite.join({ width: 700, touch: true }), "Lead");
  await lead.choose("Follow Designer");
  await expectSameView(lead, designer);

  const [toDesigner, toLead] = [await recordNotices(designer), await recordNotices(lead)];
  await lead.takeTool("Comment");
  await lead.clickAt({ x: 300, y: 200 });
  await lead.fill("Write a comment", "Is this wide enough?");
  const held = await lead.view();
  await designer.change(() => designer.type("z"));
  await lead.awaitText(".follow-banner", "You rejoin Designer");
  expect(await lead.view()).toEqual(held);
  await lead.click(".review-draft button", "Post");
  await eventually(async () => expect(await toDesigner()).toContain("Lead commented: “Is this wide enough?”"));
  await designer.openPanel("Comments");
  await designer.click(".review-row", "wide enough");
  await sendReply(designer, "Yes");
  await eventually(async () => expect(await toLead()).toContain("Designer replied to comment 1: “Yes”"));
  await expectSameView(lead, designer);

  await lead.takeTool("Sketch");
  const session = await lead.tab.createCDPSession();
  for (const type of ["mousePressed", "mouseReleased"] as const) {
    await session.send("Input.dispatchMouseEvent", { type, x: 250, y: 230, button: "left", pointerType: "pen" });
  }
  await eventually(async () => expect((await stored(suite.server)).drawings).toHaveLength(1));
  // Just after the pen, a touch counts as the palm.
  await eventually(async () => {
    await lead.drag({ x: 250, y: 230 }, { x: 60, y: 0 });
    expect(await lead.texts(".follow-banner")).toEqual([expect.stringContaining("You have left")]);
  });
  expect((await stored(suite.server)).drawings).toHaveLength(1);
});
