import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { chromiumSuite } from "./support/chromium_suite";
import type { ChromiumUser } from "./support/chromium_user";
import { eventually } from "./support/process";
import { PROXY_SECRET, SignInProxy } from "./support/proxy";
import { pinComment, sendReply } from "./support/reviewing";
import { Server } from "./support/server";
import { writeSmallLibrary } from "./support/small_library";

let proxy: SignInProxy;
let second: Server;

const suite = chromiumSuite(async () => {
  proxy = await SignInProxy.start();
  const write = (folder: string) => {
    writeFileSync(join(folder, "secret"), PROXY_SECRET);
    return writeSmallLibrary(folder);
  };
  const first = await Server.serve(
    write,
    ...["--public-url", proxy.address, "--proxy-secret-file", "{folder}/secret"],
    ...["--grant", "owner user:lead {folder}/chips", "--grant", "reviewer user:designer {folder}/chips/analog"],
  );
  second = await first.twin();
  proxy.port = first.relay.port;
  return first;
});

afterAll(async () => {
  proxy.close();
  await second.close();
});

async function signIn(user: ChromiumUser, name: string): Promise<void> {
  await user.fill("User", name);
  await Promise.all([user.tab.waitForNavigation(), user.keys("Enter")]);
}

async function openSar(name: string): Promise<ChromiumUser> {
  const user = await suite.join();
  await user.tab.goto(proxy.address);
  await signIn(user, name);
  await user.fill("Search layouts", "sar");
  await user.click(".chip-cards a", "sar.gds");
  await user.awaitStatus("Sharp");
  return user;
}

test("under a prefix, a signed-in reviewer needs no link, and signs in again without losing view or comment", async () => {
  const designer = await openSar("designer");
  await designer.awaitText(".access-button", "Reviewer");
  await designer.choose("People");
  await designer.awaitText(".people-list", "designer");
  expect(await designer.texts(".people-list button")).not.toContain("Rename");
  await designer.keys("Escape");
  const view = await designer.change(() => designer.type("z"));

  proxy.sessions.clear();
  await designer.tab.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
  await designer.awaitText(".banner", "You have been signed out");
  await pinComment(designer, 50, 30, "Written while signed out");
  await designer.choose("Sign in");
  await signIn(designer, "designer");
  await designer.awaitStatus("Sharp");
  expect((await designer.view()).boxUm).toEqual(view.boxUm);

  await designer.click("a.home");
  await designer.awaitText(".chip-comments", "1");
  await designer.fill("Search layouts", "");
  await designer.awaitText(".library-count", "3 layouts");
  await designer.choose("Menu");
  await designer.awaitText(".account", "designer");

  await suite.tab.goto(proxy.address);
  await signIn(suite.user, "guest");
  await suite.user.awaitText(".gate", /Nothing is open to you.*signed in as guest/s);
});

test("a follower keeps leader, view and unsent reply when the server falls silent, and when the next is killed", async () => {
  const [lead, designer] = [await openSar("lead"), await openSar("designer")];
  await designer.choose("People");
  await designer.choose("Start following lead");
  const expectFollowing = async () => {
    const { xUm } = await lead.change(() => lead.drag({ x: 200, y: 200 }, { x: -40, y: 0 }));
    await eventually(async () => expect((await designer.view()).xUm).toBeCloseTo(xUm, 0));
    await designer.awaitText(".follow-banner", "Following lead");
  };
  await pinComment(lead, 20, 20, "Is this spacing right?");
  await lead.openPanel("Comments");
  await lead.click(".dock [role=option]", "spacing");
  await lead.takeTool("Select");
  await expectFollowing();

  suite.server.relay.hold();
  proxy.port = second.relay.port;
  await expectFollowing();

  suite.server.relay.release();
  proxy.port = undefined;
  await second.halt("SIGKILL");
  await lead.awaitStatus("Offline");
  await sendReply(lead, "Sent in the gap");
  await lead.awaitText(".review-unsent", "1 change will be sent");
  await eventually(() => expect(proxy.unavailable).toBeGreaterThan(2));
  proxy.port = suite.server.relay.port;
  await expectFollowing();
  const report = () =>
    suite.server.run(
      "report",
      join(suite.server.chip, "analog/adc/sar.gds"),
      "--data",
      suite.server.data,
      "--format",
      "json",
    );
  await eventually(async () => expect(await report()).toContain("Sent in the gap"));
});
