import { readFileSync, renameSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { chromiumSuite, DESKTOP, PHONE, type Suite } from "./support/chromium_suite";
import type { ChromiumUser } from "./support/chromium_user";
import { eventually } from "./support/process";
import { corpusFile, hasCorpus, Server } from "./support/server";
import { MARKUP_NAME } from "./support/test_chip";

/** Writes the GDSII file again as a flow would, with the shapes of two layers of one datatype exchanged. */
function regenerate(file: string, first: number, second: number, datatype: number, bytes = readFileSync(file)): void {
  const DATATYPE_RECORD = 0x0e02;
  for (let at = 0; at < bytes.length && bytes.readUint16BE(at); at += bytes.readUint16BE(at)) {
    if (bytes.readUint16BE(at + 2) !== DATATYPE_RECORD || bytes.readUint16BE(at + 4) !== datatype) continue;
    const layer = bytes.readUint16BE(at - 2); // The record before.
    if (layer === first || layer === second) bytes.writeUint16BE(first + second - layer, at - 2);
  }
  writeFileSync(`${file}.new`, bytes);
  renameSync(`${file}.new`, file);
}

async function enter(suite: Suite, link: string, device = DESKTOP): Promise<ChromiumUser> {
  const user = await suite.join(device);
  await user.open(link);
  return user;
}

/** Finishes the open form, and leaves the dialog open. */
async function makeLink(owner: ChromiumUser): Promise<string> {
  await owner.choose("Make link");
  const field = await owner.tab.waitForSelector(".share-url input");
  return (await field?.evaluate(({ value }) => value)) ?? "";
}

describe("a shared link", () => {
  const suite = chromiumSuite();

  test("lets a vendor see one cell and layer, shows the owner who is in, and ends when revoked", async () => {
    const owner = await enter(suite, suite.server.link());
    await owner.choose("Share");
    await owner.fill("Who is it for?", MARKUP_NAME);
    await owner.click(".share .toggle", "Only one cell");
    await owner.click(".share .toggle", "Only some layers");
    await owner.awaitText(".share-limits", /see no DRC markers/);
    await owner.click(".share-tally button", "None");
    await owner.click(".share-layers button", "metal1");
    const link = await makeLink(owner);
    await owner.awaitText(".share-note", /this machine only.*--lan/);
    await owner.tab.waitForSelector('.share-qr path[d^="M0 0h1v1h-1z"]');

    const vendor = await enter(suite, link, PHONE);
    await eventually(() => vendor.expectExactPicture(suite.server, "--layers", "2/0"));
    await vendor.choose("Your access: Viewer · one cell · some layers");
    await vendor.awaitText(".access-card", /routing and those below it.*Some.*DRC markers.*None.*This one only/);
    expect(await vendor.tab.content()).not.toMatch(/test chip|spare|metal2|onerror/);

    await owner.awaitText(".share-list > ul > li:has(.share-visitors) strong", MARKUP_NAME);
    await owner.choose("Revoke");
    await owner.choose("Revoke now");
    await vendor.awaitText(".gate .problem", "revoked");
  });

  test("can be tried by its owner in another tab, without costing them their own", async () => {
    const { user, tab, server } = suite;
    await user.open(server.link());
    await user.choose("Share");
    await user.choose("Reviewer");
    const link = await makeLink(user);
    await user.open(link);
    await user.awaitText(".banner", "what the link’s guests see");
    await user.page.reload();
    await user.choose("Back to owner");
    await tab.waitForSelector(".share-button");
    await user.open(link);
    await user.open(server.address());
    await tab.waitForSelector(".share-button");
  });

  test("closes when the file changes, unless that is pinned, and opens by itself once renewed", async () => {
    const owner = await enter(suite, suite.server.link(), PHONE);
    await owner.choose("Share");
    await owner.fill("Who is it for?", "Ana");
    const guest = await enter(suite, await makeLink(owner), {});
    await owner.click(".share .toggle", "Pin this revision");
    await owner.tab.waitForSelector(".share-pin :checked");
    await owner.choose("Close");
    regenerate(suite.server.chip, 2, 3, 0);
    await guest.awaitText(".freshness", "A newer file is waiting");

    await owner.choose("Unpin and load");
    await guest.awaitText(".gate", "earlier revision");
    await owner.choose("Share");
    await owner.awaitText(".share-list", /Ana.*For an earlier revision/);
    await owner.tab.evaluate(() => {
      const rows = [...document.querySelectorAll(".share-list > ul > li")];
      rows.find(({ textContent }) => textContent?.startsWith("Ana"))?.classList.add("ana");
    });
    await owner.click(".ana button", "Renew");
    await eventually(() => guest.expectExactPicture(suite.server));
  });
});

describe.skipIf(!hasCorpus)("a regenerated file", () => {
  const suite = chromiumSuite(() =>
    Server.serve((folder) => {
      const file = join(folder, "por.gds");
      writeFileSync(file, gunzipSync(readFileSync(corpusFile("real/analog_sky130_simple_por.gds.gz"))));
      return file;
    }),
  );

  test("appears for everybody in the view that they had, and a broken one leaves the picture", async () => {
    const { server } = suite;
    const layers = ["68/20", "69/20"];
    const link = `${server.link()}&v=1&layers=${layers.join(",")}`;
    const users = [await enter(suite, link, {}), await enter(suite, link, PHONE)];
    const views = [];
    for (const user of users) {
      const middle = await user.box(".picture canvas");
      const from = { x: middle.x + middle.width / 2, y: middle.y + middle.height / 2 };
      views.push(await user.change(() => user.drag(from, { x: 40, y: 25 })));
    }
    expect(views[0]?.layers).toEqual(layers);
    const pictures = () => Promise.all(users.map(async (user) => (await user.picture()).data));
    const before = await pictures();

    const bytes = readFileSync(server.chip);
    truncateSync(server.chip, bytes.length / 2);
    for (const user of users) await user.awaitText(".freshness", /out of date.*por\.gds: byte/);
    expect((await pictures()).map((picture, index) => before[index]?.equals(picture))).toEqual([true, true]);

    regenerate(server.chip, 68, 69, 20, bytes);
    for (const [index, user] of users.entries()) {
      await eventually(() => user.expectExactPicture(server, "--layers", layers.join(",")));
      expect(await user.view()).toEqual(views[index]);
      expect(await user.texts(".freshness")).toEqual([]);
    }
    expect((await pictures()).map((picture, index) => before[index]?.equals(picture))).toEqual([false, false]);
  });
});
