import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { cell, library, rectangle } from "./gds";

export const BLOCKS = 120;
export const ODD_NAME = "<b>pad & ring#1.gds";

/** A layout of 100 by 60 um whose only cell is `name`. */
export function smallChip(name: string): Buffer {
  const wires = Array.from({ length: 10 }, (_, index) => rectangle(2, index * 10_000, 0, 3000, 6000 * (index + 1)));
  return library([cell(name, [...rectangle(1, 0, 0, 100_000, 60_000), ...wires.flat()])]);
}

/** Writes a folder "chips" with enough layouts to scroll, one of them broken, and returns its path. */
export function writeSmallLibrary(folder: string): string {
  const root = join(folder, "chips");
  const write = (path: string, bytes: Buffer) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), bytes);
  };
  for (let number = 1; number <= BLOCKS; number++) write(`digital/block_${number}.gds`, smallChip(`block_${number}`));
  write("analog/adc/sar.gds", smallChip("sar"));
  write(`analog/${ODD_NAME}`, smallChip("pad"));
  write("analog/cut short.gds", smallChip("cut").subarray(0, 200));
  return root;
}
