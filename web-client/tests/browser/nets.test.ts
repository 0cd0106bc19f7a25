import { expect, test } from "vitest";
import { chromiumSuite, DESKTOP, PHONE } from "./support/chromium_suite";
import type { ChromiumUser } from "./support/chromium_user";
import { tapAt } from "./support/measuring";
import { eventually } from "./support/process";
import { enter } from "./support/reviewing";
import { Server } from "./support/server";
import { MESH, SIGNAL, writeWiredChip } from "./support/wired_chip";

const suite = chromiumSuite(() => Server.serve(writeWiredChip));

const awaitNets = (user: ChromiumUser, ...names: string[]) =>
  eventually(async () => expect(await user.texts(".net-row .net-summary strong")).toEqual(names));

/** Waits for the picture at a point to be that of the first net's yellow, or not. */
async function awaitYellow(user: ChromiumUser, xUm: number, yUm: number, lit: boolean): Promise<void> {
  await eventually(async () => {
    const [picture, at, canvas] = [
      await user.picture(),
      await user.pointAt(xUm, yUm),
      await user.box(".picture canvas"),
    ];
    const offset = 4 * (Math.floor(at.y - canvas.y) * picture.width + Math.floor(at.x - canvas.x));
    const [red = 0, green = 0, blue = 0] = picture.data.subarray(offset);
    expect(red > 110 && green > 90 && blue < red / 2).toBe(lit);
  });
}

test("a planted short is found from the note on differing labels, and a link and a reload keep the finding", async () => {
  const user = await suite.join(DESKTOP);
  await user.open(suite.server.link());
  await user.type("w");
  await user.openPanel("Nets");
  await tapAt(user, 9, 3);
  await user.awaitText(".notice", "No visible conductor is there");

  await tapAt(user, 5, 10.2);
  await user.awaitText(".net-note", /Also labelled v(ss|dd)/);
  await user.awaitText(".net-areas", /3\/0.*4\.1600.*2\/0.*0\.0800.*1\/0.*16\.0000/);
  await awaitYellow(user, 9, 0.2, true);
  await awaitYellow(user, 9, 5.1, false);

  await user.click(".net-note button", " to ");
  await user.awaitText(".net-step", /^1\. .*1\/0.*\n2\. .*2\/0.*via\n3\. .*3\/0in bridge.*\n4\. .*\n5\. .*1\/0/);
  await awaitYellow(user, 18, 0.2, false);
  await user.choose("Show it");
  const culprit = await user.move(() => user.click(".net-step", "3. "));
  expect([culprit.xUm, culprit.yUm]).toEqual([expect.closeTo(14.2, 0), expect.closeTo(5.2, 0)]);
  await user.move(() => user.type(">"));
  await user.awaitText(".net-banner", "Step 4 of 5");

  await user.page.reload();
  await user.awaitText(".net-row", /Path from A to B5 steps[^]*labels differ/);
  await eventually(() => expect(user.tab.url()).toMatch(/nets=[\d.,]+,1\/0,cffd83d;/));
  await suite.user.open(`${suite.server.link()}&${new URL(user.tab.url()).hash.slice(1)}`);
  await suite.user.awaitText(".net-banner", /Path from A to B5 steps.*\+1/);
});

test("two taps of a finger give a path, or say that there is none", async () => {
  const user = await suite.join(PHONE);
  await user.open(suite.server.link());
  await user.takeTool("Trace a net");
  await user.choose("Path");
  await tapAt(user, 3, 0.2);
  await user.awaitText(".hint", "the second point");
  await tapAt(user, 3, 10.2);
  await user.awaitText(".net-banner", "5 steps");

  // The layer that cuts this wire leaves two nets.
  await tapAt(user, 3, 7.2);
  await tapAt(user, 10.5, 7.2);
  await user.awaitText(".net-banner", "Not connected");
  await user.choose("Details");
  await user.choose("Trace both");
  await awaitNets(user, "Unnamed net", "Unnamed net", "Path from A to B");
});

test("nets come from the search, the inspector and repeated taps, and a follower sees them", async () => {
  const lead = await enter(await suite.join(DESKTOP), "Lead", suite.server.link());
  const vendor = await enter(suite.user, "Vendor", suite.server.link());
  await vendor.choose("People");
  await vendor.choose("Start following Lead");

  await lead.openPanel("Search");
  await lead.fill("Search", "clk");
  await lead.move(() => lead.choose("Trace its net"));
  await vendor.awaitText(".net-banner", `${SIGNAL}1 pin · 2 shapes`);
  await lead.openPanel("Nets");
  const pin = await lead.move(() => lead.click(".net-pin", "gate"));
  expect([pin.xUm, pin.yUm]).toEqual([expect.closeTo(12.8, 1), expect.closeTo(5.1, 1)]);
  await awaitYellow(vendor, 11, 5.1, true);
  await lead.choose("Hide it");
  await awaitYellow(vendor, 11, 5.1, false);

  await lead.move(() => lead.type("fw"));
  await tapAt(lead, 6.2, 5.1);
  await awaitNets(lead, "Unnamed net", SIGNAL);
  await tapAt(lead, 6.2, 5.1);
  await awaitNets(lead, SIGNAL);
  await vendor.awaitText(".net-banner", SIGNAL);

  await lead.keys("Shift", "K");
  await lead.type("v");
  await tapAt(lead, 6.2, 3);
  await lead.choose("Trace its net");
  for (const user of [lead, vendor]) await user.awaitText(".net-banner", "Unnamed net1 shape");
});

test("a tap in 3D traces the wire that is seen there", async () => {
  const { user } = suite;
  // The view leans about a point on top of the lower metal, where the upper wire crosses and hides it.
  await user.open(`${suite.server.link()}&box=2.2,2.1,10.2,8.1&3d=55,0,1.25`);
  await user.takeTool("Trace a net");
  const { x, y, width, height } = await user.box(".picture canvas");
  await user.clickAt({ x: x + width / 2, y: y + height / 2 });
  await user.awaitText(".net-banner", "Unnamed net1 shape");
  await user.clickAt({ x: x + width / 4, y: y + height / 2 });
  await user.awaitText(".net-banner", `${SIGNAL}1 pin`);
});

test("a large net that is stopped stays marked as incomplete until the rest is traced", async () => {
  const { user } = suite;
  // The first request for the whole net never leaves the page, so there is always time to stop it.
  await user.tab.evaluateOnNewDocument(() => {
    let held = false;
    globalThis.WebSocket = class extends WebSocket {
      override send(data: Uint8Array) {
        if (!held && new TextDecoder().decode(data).includes("FullTraceRequest")) held = true;
        else super.send(data);
      }
    };
  });
  await user.open(`${suite.server.link()}&top=mesh&nets=1.01,1.01`);
  await user.awaitText(".net-banner", /Tracing… [\d,]+ shapes/);
  await user.choose("Stop tracing");
  await user.awaitText(".net-banner[role=alert]", "Incomplete");
  await user.choose("Details");
  await user.choose("Trace the rest");
  await user.awaitText(".net-banner[role=status]", `${(MESH.columns * MESH.rows).toLocaleString("en")} shapes`);
});
