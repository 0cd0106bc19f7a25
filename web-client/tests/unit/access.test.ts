import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Access } from "../../src/net/access";
import { pageIsOutdated, request, storeCredential, storedCredential } from "../../src/net/http";
import { layoutIn, pastedLink, resumeAfterSignIn, signInAgain } from "../../src/net/location";
import { standingAfter } from "../../src/net/standing";

const [ADC, SOC] = ["a".repeat(32), "b".repeat(32)];
const ours = (version = "one") => ({ "Diecast-Server": `${version} run` });

function visit(address: string) {
  const location = Object.assign(new URL(address, "https://example.test/chips/"), { assign: vi.fn(), reload: vi.fn() });
  vi.stubGlobal("location", location);
  vi.stubGlobal("history", { replaceState: (...[, , href]: [null, string, string]) => (location.href = href) });
  return location;
}

function storage(items = new Map<string, string>()) {
  return { getItem: items.get.bind(items), setItem: items.set.bind(items), removeItem: items.delete.bind(items) };
}

beforeEach(() => {
  visit(`?layout=${ADC}`);
  vi.stubGlobal("localStorage", storage());
  vi.stubGlobal("sessionStorage", storage());
});
afterEach(() => void vi.unstubAllGlobals());

test.each([
  ["the server's 401", 401, ours(), "locked"],
  ["the server's 404", 404, ours(), "locked"],
  ["the server's 503, without its database", 503, ours(), "offline"],
  ["a proxy's 404", 404, {}, "offline"],
  ["a proxy's 502", 502, {}, "offline"],
  ["a proxy's 401 in plain text", 401, {}, "signed-out"],
  ["a proxy's 403", 403, {}, "signed-out"],
  ["a proxy's own page", 200, {}, "signed-out"],
])("%s (%d) keeps the credential, and is told from the others", async (_, status, headers, kind) => {
  storeCredential("kept");
  vi.stubGlobal("fetch", () => Promise.resolve(new Response("A sentence.", { status, headers })));
  expect(await new Access().enter({}).catch(standingAfter)).toMatchObject({ kind });
  expect(storedCredential()).toBe("kept");
});

test("a proxy that refuses a file for its size is named as the cause", async () => {
  vi.stubGlobal("fetch", () => Promise.resolve(new Response("<html>413</html>", { status: 413 })));
  await expect(request("api/v1/uploads")).rejects.toThrow("too large for a proxy");
});

test("a server with another page is noticed, and a mere restart is not", async () => {
  const isOutdatedBy = async (server: string) => {
    vi.stubGlobal("fetch", () => Promise.resolve(new Response("", { headers: { "Diecast-Server": server } })));
    await request("healthz");
    return pageIsOutdated.value;
  };
  expect([await isOutdatedBy("one a"), await isOutdatedBy("one b"), await isOutdatedBy("two c")]).toEqual([
    false,
    false,
    true,
  ]);
});

test("servers under two prefixes keep their credentials apart, and both find one that was stored for the origin", () => {
  localStorage.setItem("diecast.credential", "old");
  storeCredential("for chips");
  visit("/masks/");
  expect(storedCredential()).toBe("old");
  visit("/chips/index.html");
  expect(storedCredential()).toBe("for chips");
});

test("a tab keeps the link in use for each layout", () => {
  new Access().linkId = "one";
  visit(`?layout=${SOC}`);
  expect(new Access().linkId).toBe("");
  visit(`?layout=${ADC}`);
  expect(new Access().linkId).toBe("one");
});

test("the fragment and an untraded code outlast a sign-in, once, and only for the same layout", () => {
  const afterSignIn = (address: string) => {
    visit(`?layout=${ADC}#top=soc`);
    signInAgain("c0de");
    const location = visit(address);
    resumeAfterSignIn();
    return location.hash;
  };
  expect(afterSignIn(`?layout=${SOC}`)).toBe("");
  expect(afterSignIn(`?layout=${ADC}#top=other`)).toBe("#top=other");
  expect(afterSignIn(`?layout=${ADC}`)).toBe("#code=c0de&top=soc");
  const location = visit(`?layout=${ADC}`);
  resumeAfterSignIn();
  expect(location.hash).toBe("");
});

test("a pasted link to another layout opens that one on this server", () => {
  const location = visit(`?layout=${ADC}`);
  pastedLink(`See http://localhost:8642/?layout=${SOC}#code=${ADC}&top=soc today`)?.open();
  expect(location.assign).toHaveBeenCalledWith(`./?layout=${SOC}#top=soc`);
  expect(pastedLink(`https://example.test/chips/?layout=${ADC}#top=soc`)?.elsewhere).toBe(false);
  expect(layoutIn(`?layout=${SOC.toUpperCase()}).`)).toBe(SOC);
});
