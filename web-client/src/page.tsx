import { effect } from "@preact/signals";
import { render } from "preact";
import "./ui/styles/all";
import { FEATURES } from "./features";
import { compact } from "./format";
import type { Connection } from "./net/connection";
import { App } from "./shell/app";
import { addFrame } from "./shell/frame";
import type { DecoderChoice } from "./stream/decoder_choice";
import { Viewer } from "./viewer";
import { Workbench } from "./workbench";

export function showPage(connection: Connection, decoder: DecoderChoice): void {
  const bench = new Workbench(new Viewer(connection, decoder));
  for (const add of FEATURES) add(bench);
  addFrame(bench);
  bench.viewer.start();
  render(<App bench={bench} />, document.body);
  // The first number that a browser formats loads its locales, which should delay neither the picture nor a first click.
  const stop = effect(() => {
    if (!bench.viewer.sharp.value) return;
    setTimeout(() => compact(0));
    stop();
  });
}
