import { create, toBinary, type MessageInitShape } from "@bufbuild/protobuf";
import type { HTTPRequest } from "puppeteer-core";
import { beforeEach, expect, test } from "vitest";
import { ServerMessageSchema } from "../../src/generated/diecast_pb";
import { chromiumSuite } from "./support/chromium_suite";
import { eventually } from "./support/process";

// The real server passes these states too quickly to be caught in them, or needs a GPU, so the socket is scripted.
const suite = chromiumSuite();

beforeEach(async () => {
  await suite.tab.evaluateOnNewDocument(
    "WebSocket = class { send() {} close() {} constructor() { window.socket = this; } }",
  );
  await suite.tab.goto(suite.server.link());
  await eventually(() => suite.tab.evaluate("socket.onopen()"));
});

async function say(body: MessageInitShape<typeof ServerMessageSchema>["body"]): Promise<void> {
  const bytes = toBinary(ServerMessageSchema, create(ServerMessageSchema, { body }));
  await suite.tab.evaluate(`socket.onmessage({ data: Uint8Array.of(${bytes.join()}).buffer })`);
}

test("loading shows its stage and progress, and a failure outlasts the server", async () => {
  const { user, server, tab } = suite;
  await say({ case: "loading", value: { name: "soc.oas", stage: "Reading", fraction: 0.25 } });
  await user.awaitText(".gate", /Opening soc\.oas.*Reading.*25%/);
  expect(await tab.$eval("progress", ({ value }) => value)).toBe(0.25);

  await say({ case: "loadFailed", value: { message: "soc.oas: byte 77: cut short" } });
  await server.halt();
  const retried = new Promise((resolve) => tab.once("requestfailed", resolve));
  await tab.evaluate("socket.onclose({ code: 4005, reason: '' })");
  await retried;
  await user.awaitText(".gate .problem", "byte 77: cut short");
  await server.resume();
});

test("a layout without cells says so, and a change of device becomes a warning", async () => {
  const { user } = suite;
  const layout = { name: "empty.gds", dbuUm: 0.001 };
  await say({ case: "layout", value: layout });
  await user.awaitText(".empty-stage", "no cells");
  expect(await user.texts(".warning-button")).toEqual([]);

  await say({ case: "layout", value: { ...layout, deviceNotice: "The GPU was lost." } });
  await user.click(".warning-button");
  await user.awaitText(".warnings", "The GPU was lost.");
});

test("what the server says before the rest of the page has come is not lost", async () => {
  const { user, server, tab } = suite;
  await tab.goto("about:blank");
  await tab.setRequestInterception(true);
  const rest = new Promise<HTTPRequest>((resolve) => {
    tab.on("request", (request) => (/\/page-.*\.js$/.test(request.url()) ? resolve(request) : void request.continue()));
  });
  await tab.goto(server.link(), { waitUntil: "domcontentloaded" });
  await eventually(() => tab.evaluate("socket.onopen()"));
  await say({ case: "layout", value: { name: "empty.gds", dbuUm: 0.001 } });
  await (await rest).continue();
  await user.awaitText(".empty-stage", "no cells");
});

test("a server of another version reloads the page", async () => {
  const reloaded = suite.tab.waitForNavigation();
  await suite.tab.evaluate("setTimeout(() => socket.onclose({ code: 4002, reason: '' }))");
  expect((await reloaded)?.url()).toBe(suite.server.address());
});
