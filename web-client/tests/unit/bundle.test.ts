import { gzipSync } from "node:zlib";
import { build, type Rollup } from "vite";
import { beforeAll, expect, test, vi } from "vitest";

const PAGES = ["index.html", "library.html"];

let files: Map<string, Buffer>;
beforeAll(async () => {
  vi.stubEnv("NODE_ENV", "production"); // Else each element of the pages carries its file's name and line.
  const { output } = (await build({ logLevel: "silent", build: { write: false } })) as Rollup.RollupOutput;
  files = new Map(output.map((file) => [file.fileName, Buffer.from("code" in file ? file.code : file.source)]));
}, 300_000);

test("the whole client is at most 300 kB compressed", () => {
  const bytes = [...files.values()].reduce((sum, body) => sum + gzipSync(body).length, 0);
  expect(bytes).toBeGreaterThan(20_000);
  expect(bytes).toBeLessThanOrEqual(300_000);
});

test("every file but the pages is named by its content", () => {
  expect([...files.keys()].filter((name) => !/^assets\/.+-[\w-]{8}\.\w+$/.test(name)).sort()).toEqual(PAGES);
});

test.each(PAGES)("%s has no inline script or style, and only relative addresses", (name) => {
  const page = files.get(name)?.toString() ?? "";
  expect(page).toContain('<meta name="referrer" content="no-referrer" />');
  expect(page).toMatch(/<script [^>]*src="\.\/assets\//);
  expect(page).not.toMatch(/<style|\sstyle=|<script(?![^>]*\ssrc=)|(src|href)="(?!\.\/)/);
});

test("the viewer's head names all that the viewer needs, and the script that connects holds none of its features", () => {
  const page = String(files.get("index.html"));
  for (const name of files.keys()) if (!/library|\.html$/.test(name)) expect(page).toContain(name);
  const first = String(files.get(/<script [^>]*src="\.\/([^"]+)"/.exec(page)?.[1] ?? ""));
  expect(first).toContain("new WebSocket");
  expect(first).not.toContain("webgl2");
});

test("the library's page loads none of the viewer", () => {
  const scriptsOf = (page: string) =>
    [...String(files.get(page)).matchAll(/assets\/[\w-]+\.js/g)].map(([name]) => String(files.get(name))).join();
  expect(scriptsOf("index.html")).toContain("new WebSocket");
  expect(scriptsOf("library.html")).toContain("api/thumbnail");
  expect(scriptsOf("library.html")).not.toMatch(/new WebSocket|webgl2/);
});
