import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chromiumSuite, DESKTOP, PHONE } from "./support/chromium_suite";
import type { ChromiumUser } from "./support/chromium_user";
import { eventually } from "./support/process";
import { MARKUP_NAME, SPARE_LAYERS } from "./support/test_chip";

const suite = chromiumSuite();
const TABLET = { width: 900, height: 700, touch: true };

async function open(device = DESKTOP): Promise<ChromiumUser> {
  const user = await suite.join(device);
  await user.open(suite.server.link());
  await user.openPanel("Layers");
  return user;
}

const names = (user: ChromiumUser) => user.texts(".layer-row .row-title");
const expectNames = (user: ChromiumUser, ...first: string[]) =>
  eventually(async () => expect((await names(user)).slice(0, first.length)).toEqual(first));
const expectPicture = (user: ChromiumUser, ...options: string[]) =>
  eventually(() => user.expectExactPicture(suite.server, ...options));

/** The outline and the fill of a row's swatch, as 0xRRGGBB. */
const swatchOf = (user: ChromiumUser, name: string) =>
  user.tab.$$eval(`button[aria-label="Style of ${name}"] path`, (paths) =>
    [0.5, 5.5].map((at) => {
      const painted = paths.find((path) => path.isPointInFill(new DOMPoint(at, at)));
      return parseInt(painted?.getAttribute("fill")?.slice(1) ?? "", 16);
    }),
  );

async function saveLyp(user: ChromiumUser, name: string): Promise<string> {
  const downloadPath = join(suite.server.folder, name);
  const session = await user.tab.browser().target().createCDPSession();
  const browserContextId = user.tab.browserContext().id;
  await session.send("Browser.setDownloadBehavior", { behavior: "allow", downloadPath, browserContextId });
  await user.choose("More for layers");
  await user.choose("Save as .lyp");
  await eventually(() => expect(readdirSync(downloadPath)).toEqual(["test chip.lyp"]));
  return join(downloadPath, "test chip.lyp");
}

const drop = (user: ChromiumUser, name: string, text: string) =>
  user.tab.evaluate(
    (fileName, content) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([content], fileName));
      document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    },
    name,
    text,
  );

test.each([
  ["mouse", DESKTOP],
  ["touch", TABLET],
])("by %s, layers are restyled and reordered, and a saved .lyp gives the same picture", async (how, device) => {
  const user = await open(device);
  await expectNames(user, MARKUP_NAME, "Metals", "metal1", "metal2");
  await user.awaitText(".layer-footer", "test chip.lyp");
  expect(await swatchOf(user, "metal1")).toEqual([0x4080ff, 0x4080ff]);

  await user.choose("Style of Metals");
  await user.choose("Gold");
  await user.choose("Pattern 13");
  await user.clickAt({ x: 200, y: 300 });
  await user.choose("Style of metal1");
  await user.choose("Violet");
  await user.choose("Plain");
  await user.click("input[aria-label=Opacity]");
  await user.awaitText(".layer-setting .number", "50%");
  await user.clickAt({ x: 200, y: 300 });

  if (device.touch) {
    await user.choose("More for layers");
    await user.choose("Reorder");
  }
  const grip = await eventually(() => user.box(device.touch ? ".layer-grip" : ".layer-row .row-text"));
  const { height } = await user.box(".layer-row");
  await user.drag({ x: grip.x + grip.width / 2, y: grip.y + grip.height / 2 }, { x: 0, y: 2.3 * height });
  await expectNames(user, "Metals", "metal1", MARKUP_NAME, "metal2");

  const saved = await saveLyp(user, how);
  expect(readFileSync(saved, "utf8")).toMatch(/metal1.*#7f66f0.*opacity="0.5".*1\/0@1.*metal2.*#ffd468.*>C0</s);
  await expectPicture(user, "--lyp", saved);
  await user.page.reload();
  await expectPicture(user, "--lyp", saved);

  await user.openPanel("Layers");
  await user.choose("More for layers");
  await user.choose("Reset colours and order");
  await expectPicture(user);
  await drop(user, "MINE.LYP", readFileSync(saved, "utf8"));
  await user.awaitText(".layer-footer", "MINE.LYP");
  await expectPicture(user, "--lyp", saved);
});

test("on a phone, layers are switched, soloed, stepped through and kept as a preset", async () => {
  const user = await open(PHONE);
  const expectShown = (first: string) =>
    eventually(async () => expect((await user.texts(".leaf[aria-checked=true] .row-title"))[0]).toBe(first));
  await user.click(".layer-row.group .layer-switch");
  await user.awaitText(".layer-tally", `${SPARE_LAYERS + 1} of`);
  await user.choose("Solo metal1");
  await expectShown("metal1");
  await user.choose("Step up the metal stack");
  await user.awaitText(".layer-stepper", "metal2");

  await user.choose("Presets");
  await user.choose("Save as a preset…");
  await user.fill("Name", "<b>top</b>");
  await user.keys("Enter");
  await user.choose("Back to the layers from before");
  await expectShown(MARKUP_NAME);
  await user.page.reload();
  await user.awaitStatus("Sharp");
  await user.openPanel("Layers");
  await user.choose("Presets");
  await user.click(".layer-presets .button", "<b>top</b>");
  await user.click('.tabs button[aria-label="Layers"]');
  await expectPicture(user, "--layers", "3/0");
});

test("thousands of layers make few rows, and are reached by the filter and the keyboard", async () => {
  const user = await open();
  const all = SPARE_LAYERS + 3;
  await user.awaitText(".layer-tally", `${all} of ${all}`);
  expect((await names(user)).length).toBeLessThan(50);

  await user.tab.focus(".layer-list");
  await user.keys("End");
  await user.keys("Space");
  await user.awaitText(".layer-row[data-current][aria-checked=false]", `${99 + SPARE_LAYERS}/0`);
  await user.keys("Home");
  await user.keys("Alt", "ArrowDown");
  await user.keys("Alt", "ArrowDown");
  await expectNames(user, "Metals", "metal1", MARKUP_NAME, "metal2");
  await user.keys("Alt", "ArrowUp");

  await user.choose("More for layers");
  await user.choose("Hide empty layers");
  await user.awaitText(".layer-tally", "3 of 3");
  await user.fill("Filter layers", "METAL 3/");
  await eventually(async () => expect(await names(user)).toEqual(["Metals", "metal2"]));
  await user.choose("None");
  await expectPicture(user, "--layers", "1/0,2/0");
});

test("the light theme can draw on white, pale colours darken, and swatches match", async () => {
  const user = await open({ ...DESKTOP, theme: "light" });
  await expectPicture(user);
  await user.choose("More for layers");
  await user.choose("Keep the layout on black");
  await expectPicture(user, "--theme", "light");

  const path = join(suite.server.folder, "pale colours.xml");
  for (const color of ["#f4b0ff", "#ffff00"]) {
    const fields = `<name>pale</name><source>1/0</source><fill-color>${color}</fill-color><dither-pattern>I0</dither-pattern>`;
    writeFileSync(path, `<layer-properties><properties>${fields}</properties></layer-properties>`);
    await user.choose("More for layers");
    const [chooser] = await Promise.all([user.tab.waitForFileChooser(), user.choose("Load a .lyp…")]);
    await chooser.accept([path]);
    await expectPicture(user, "--theme", "light", "--lyp", path);
    const [, fill = 0] = await swatchOf(user, "pale");
    expect(fill >> 16).toBeLessThan(190);
    expect((await user.picture()).data.includes(Buffer.from([fill >> 16, fill >> 8, fill, 255]))).toBe(true);
  }

  await drop(user, "broken.lyp", "<layer-properties>\n<properties>");
  await user.awaitText("body", "broken.lyp: line 2: broken XML");
  await user.choose("More for layers");
  await user.choose("Keep the layout on black");
  await expectPicture(user, "--lyp", path);
});
