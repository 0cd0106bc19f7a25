import { afterAll, beforeAll, expect, test } from "vitest";
import { drop } from "./support/dropping";
import { eventually } from "./support/process";
import { openFirefox } from "./support/puppeteer_page";
import { Server } from "./support/server";
import { BLOCKS, writeSmallLibrary } from "./support/small_library";
import { User } from "./support/user";
import { openWebKit } from "./support/webkit_page";

let server: Server;
beforeAll(async () => {
  server = await Server.serve(writeSmallLibrary);
});
afterAll(() => server.close());

// As in every_browser.test.ts, a WebKitGTK process that shows nothing gets one more try.
test.each([
  ["Firefox", openFirefox],
  ["WebKit", openWebKit],
])("%s lists, searches, shows a thumbnail and uploads", { retry: 1 }, async (name, openBrowser) => {
  const user = new User(await openBrowser(1));
  try {
    await user.page.goto(server.link());
    await user.awaitText(".library-count", `${BLOCKS + 3} layouts`);
    await user.click(".library-search input");
    await user.type("sar");
    await eventually(async () => expect(await user.texts(".chip-cards .chip-name")).toEqual(["sar.gds"]));
    const pictureWidth = () => document.querySelector<HTMLImageElement>(".chip-picture img")?.naturalWidth;
    await eventually(async () => expect(await user.page.evaluate(pictureWidth)).toBe(480));
    await drop(user, {
      [`${name}.lyp`]: "<layer-properties><properties><source>1/0</source></properties></layer-properties>",
    });
    await user.awaitText('.upload-tray [data-state="done"]', `${name}.lyp`);
  } finally {
    await user.page.close();
  }
});
