import { useState } from "preact/hooks";
import { pointOut } from "../cells/spotlight";
import { pastedLink } from "../net/location";
import { Button, Labelled, shortened, TextField } from "../ui/kit";
import type { Box } from "../view/camera";
import { boxToDbu, boxToUm } from "../view/units";
import type { Workbench } from "../workbench";
import { readCoordinates } from "./coordinates";

/** A place that can be gone to, as it was understood, or why not. */
export type Destination = { readonly text: string; readonly go: () => void } | { readonly problem: string };

function boxText({ x0, y0, x1, y1 }: Box): string {
  const point = (...um: number[]) => um.map((value) => Number(value.toPrecision(12))).join(", ");
  return x0 === x1 && y0 === y1 ? `${point(x0, y0)} µm` : `(${point(x0, y0)}) to (${point(x1, y1)}) µm`;
}

export function destinationOf(bench: Workbench, typed: string): Destination {
  const link = pastedLink(typed);
  if (link) return { text: `the ${link.elsewhere ? "layout" : "view"} of this link`, go: () => link.open() };
  const layout = bench.viewer.layout.value;
  const dbuUm = layout?.info.dbuUm ?? 1;
  const reading = readCoordinates(typed, dbuUm);
  if ("problem" in reading) return reading;
  const text = boxText(reading.boxUm);
  const box = boxToDbu(reading.boxUm, dbuUm);
  const cell = layout?.top?.boundsDbu;
  if (cell && Math.max(cell.x0 - box.x1, box.x0 - cell.x1, cell.y0 - box.y1, box.y0 - cell.y1) > 0) {
    const name = shortened(layout.top.name);
    return { problem: `${text} is outside ${name}, which spans ${boxText(boxToUm(cell, dbuUm))}.` };
  }
  return { text, go: () => pointOut(bench, { text, count: 1, at: { index: 0, path: [], boundsDbu: box } }) };
}

export function GoToForm({ bench }: { bench: Workbench }) {
  const [text, setText] = useState("");
  const [tried, setTried] = useState(false);
  const destination = destinationOf(bench, text);
  const go = () => {
    setTried(true);
    if ("problem" in destination) return;
    bench.dialog.value = undefined;
    destination.go();
  };
  const isWrong = tried && "problem" in destination;
  return (
    <>
      <Labelled label="A point or a box, in µm unless you give a unit">
        <TextField
          label="Coordinates"
          placeholder="12.5, 30"
          value={text}
          onInput={setText}
          onEnter={go}
          aria-invalid={isWrong}
          autofocus
        />
      </Labelled>
      <p class={`go-to-reading ${isWrong ? "wrong" : ""}`} role="status">
        {"text" in destination
          ? destination.text
          : isWrong
            ? destination.problem
            : "Also 12500nm 30000nm, (1,2;3,4) or {1 2} {3 4}"}
      </p>
      <div class="dialog-actions">
        <Button kind="primary" onClick={go}>
          Go
        </Button>
      </div>
    </>
  );
}
