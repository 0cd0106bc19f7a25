// Vite plugins that keep out of the client what it does not use, and write the heads of its pages.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { HtmlTagDescriptor, Plugin } from "vite";

const require = createRequire(import.meta.url);
const here = (path: string) => new URL(path, import.meta.url);

/**
 * Writes src/generated/inter.woff2: Inter's Latin letters in the weights from 400 to 700. Its contextual forms stay out,
 * since they would show the cell "sram_1024x32" with a multiplication sign and "a->b" with an arrow.
 */
export const trimmedFont: Plugin = {
  name: "trimmed-font",
  async buildStart() {
    const subsetFont = require("subset-font") as (font: Buffer, text: string, options: object) => Promise<Buffer>;
    const whole = readFileSync(require.resolve("@fontsource-variable/inter/files/inter-latin-wght-normal.woff2"));
    const characters = String.fromCodePoint(...Array(0x2300).keys(), 0xfffd);
    const options = { variationAxes: { wght: { min: 400, max: 700 } }, keepFeatures: ["kern", "tnum"] };
    mkdirSync(here("src/generated"), { recursive: true });
    writeFileSync(here("src/generated/inter.woff2"), await subsetFont(whole, characters, options));
  },
};

/** Each stroke of an icon has a random key, which does not compress. An icon's strokes never change, and need none. */
export const keylessIcons: Plugin = {
  name: "keyless-icons",
  transform: (code, id) => (id.includes("/lucide-preact/dist/esm/icons/") ? code.replace(/\bkey: "\w+"/g, "") : null),
};

export const sharedHead: Plugin = {
  name: "shared-head",
  transformIndexHtml: {
    order: "pre",
    handler: (page) => page.replace("<!-- head.html -->", readFileSync(here("head.html"), "utf8").trim()),
  },
};

/** What a page's script will import is named in its head, so that it is fetched and compiled beside that script. */
export const fetchedAtOnce: Plugin = {
  name: "fetched-at-once",
  transformIndexHtml: {
    order: "post",
    handler(page, { bundle, chunk }) {
      const filesOf = (name: string): string[] => {
        const part = bundle?.[name];
        if (part?.type !== "chunk") return [];
        return [...part.imports.flatMap(filesOf), ...(part.viteMetadata?.importedCss ?? []), name];
      };
      const files = [...new Set(chunk?.dynamicImports.flatMap(filesOf))].filter((name) => !page.includes(name));
      return files.map((name): HtmlTagDescriptor => {
        const rel = name.endsWith(".css") ? "stylesheet" : "modulepreload";
        return { tag: "link", attrs: { rel, crossorigin: true, href: `./${name}` }, injectTo: "head" };
      });
    },
  },
};
