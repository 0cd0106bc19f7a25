import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chromiumSuite, PHONE } from "./support/chromium_suite";
import type { ChromiumUser } from "./support/chromium_user";
import { eventually } from "./support/process";
import { enter, pinComment } from "./support/reviewing";
import { Server } from "./support/server";
import { BLOCKS, ODD_NAME, smallChip, writeSmallLibrary } from "./support/small_library";

const suite = chromiumSuite(() => Server.serve(writeSmallLibrary, "--upload-quota", "1"));

const NAMES = ".chip-cards .chip-name";
const awaitCards = (user: ChromiumUser, names: string[]) =>
  eventually(async () => expect(await user.texts(NAMES)).toEqual(names));

test("search, open, comment, share and come back", async () => {
  const { user, server, tab } = suite;
  const thumbnails = new Set<string>();
  tab.on("request", (asked) => {
    if (asked.url().includes("api/thumbnail")) thumbnails.add(asked.url());
  });
  await tab.evaluateOnNewDocument(() => localStorage.setItem("diecast.name.1", "lead"));
  await tab.goto(server.link());
  await user.awaitText(".library-count", `${BLOCKS + 3} layouts`);
  await tab.waitForSelector(".chip-picture img");
  expect((await user.texts(NAMES)).length).toBeLessThan(12);
  expect(thumbnails.size).toBeLessThan(12);

  await user.type("RING anal");
  await awaitCards(user, [ODD_NAME]);
  await user.keys("Enter");
  await user.awaitStatus("Sharp");
  expect(await tab.title()).toBe(`${ODD_NAME} · diecast`);
  const layoutPage = tab.url();
  await pinComment(user, 50, 30, "Wider, please");
  await user.choose("Share");
  await user.choose("Make link");
  const shared = await eventually(() => tab.$eval(".share-url input", ({ value }) => value));
  expect(shared.split("#")[0]).toBe(layoutPage);

  // A link that was made before the server became a library names no layout.
  const guest = await enter(await suite.join(PHONE), "guest", shared.replace(/\?layout=\w+/, ""));
  expect(guest.tab.url()).toBe(layoutPage);

  await tab.goBack();
  await awaitCards(user, [ODD_NAME]);
  await user.awaitText(".chip-comments", "1");
  await tab.waitForSelector('.chip-visitors[aria-label="guest is there"]');
  await tab.goForward();
  await guest.awaitText(".people-button", "2");
  await user.awaitStatus("Sharp");
  await guest.click("a.home");
  await awaitCards(guest, [ODD_NAME]);
  expect(await guest.texts('[aria-label="Upload"]')).toEqual([]);
});

test("folder, order and scroll position outlast a visit, and the keys move among the cards", async () => {
  const { user, server, tab } = suite;
  await tab.goto(`${server.link()}&sort=name`);
  await user.choose("Folders");
  await user.click(".side-popover .list-row", "digital");
  await user.awaitText(".library-count", `${BLOCKS} layouts`);
  const focused = () => tab.evaluate(() => document.activeElement?.querySelector(".chip-name")?.textContent);
  await user.keys("/");
  for (const [key, number] of [
    ["ArrowDown", 1],
    ["ArrowDown", 3],
    ["End", BLOCKS],
    ["ArrowLeft", BLOCKS - 1],
  ] as const) {
    await user.keys(key);
    await eventually(async () => expect(await focused()).toBe(`block_${number}.gds`));
  }
  const before = await user.box(".chip-card", `block_${BLOCKS - 1}.`);
  await user.keys("Enter");
  await user.awaitStatus("Sharp");
  await user.click("a.home");
  await eventually(async () =>
    expect((await user.box(".chip-card", `block_${BLOCKS - 1}.`)).y).toBeCloseTo(before.y, -1),
  );
  expect(await user.texts("h1")).toEqual(["chipsdigital"]);
});

test("a broken layout fails alone and is loaded again only on request, and a deleted one says so", async () => {
  const { user, server, tab } = suite;
  await tab.goto(`${server.link()}&find=cut`);
  await user.click(".chip-cards a", "cut short");
  await user.awaitText(".gate .problem", /cut short\.gds.*byte/);
  await user.awaitText(".gate-actions", "Try again");
  const path = join(server.chip, "analog/cut short.gds");
  writeFileSync(path, smallChip("mended"));
  await user.choose("Try again");
  await user.awaitStatus("Sharp");

  await tab.goto(`${server.address()}?layout=${"0".repeat(32)}`);
  await user.awaitText(".gate h1", "This layout is not here");
  rmSync(path);
  await user.click(".gate a", "Back to the library");
  await user.awaitText(".empty-state", "Nothing matches “cut”");
});

test("dropped files are uploaded or refused, one by one, and an upload can be deleted", async () => {
  const { user, server, tab } = suite;
  const drop = (name: string, bytes: Buffer, repeats = 1) =>
    tab.evaluate(
      (...[fileName, numbers, times]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(new Array<Uint8Array>(times).fill(Uint8Array.from(numbers)), fileName));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
      },
      name,
      [...bytes],
      repeats,
    );
  await tab.goto(`${server.link()}&only=uploads`);
  await user.awaitText(".upload-summary", "free of");
  await drop("new tape+out.gds", smallChip("new"));
  await user.awaitText('.upload-tray [data-state="done"]', /new tape\+out\.gds.*Open/);
  await awaitCards(user, ["new tape+out.gds"]);

  await drop("new tape+out.gds", smallChip("other"));
  await drop("huge.gds", smallChip("huge"), 3000);
  await drop("notes.gds", Buffer.from("These are no rectangles."));
  const reasons = () => user.texts('.upload-tray [data-state="failed"] p');
  await eventually(async () => expect(new Set(await reasons()).size).toBe(3));
  expect((await reasons()).join()).not.toMatch(/does not answer|broke|proxy/);

  await user.choose("Close");
  await user.choose("Delete new tape+out.gds");
  await user.click("dialog button", "Delete");
  await awaitCards(user, []);
});
