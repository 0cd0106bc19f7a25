// Lays a cross-section out as paths and lines of text, which the pane and the exported files all draw.

import { INKS } from "../canvas/drawing";
import { abridged } from "../canvas/tags";
import type { CutSlab } from "../generated/section_pb";
import { BACKGROUNDS, hexOf, mix, type Theme } from "../model/theme";
import { roundLength, shortened } from "../format";
import { clamp, overlaps, type Rect, type Size } from "../view/camera";
import { topOf, type Frame } from "./frame";
import { formatHeight, formatWidth, type Piece } from "./pieces";

export interface Band {
  readonly slab: CutSlab;
  readonly pieces: readonly Piece[];
  readonly color: number;
  /** The substrate, which gets no dimensions. */
  readonly backdrop: boolean;
}

export interface Stroke {
  readonly d: string;
  readonly fill: string;
  readonly stroke: string;
}

export interface Caption {
  readonly text: string;
  readonly x: number;
  /** Of its baseline. */
  readonly y: number;
  readonly color: string;
  readonly anchor: "start" | "middle" | "end";
  readonly role: "name" | "thickness" | "height" | "width" | "gap" | "scale";
}

export interface Drawing {
  readonly size: Size;
  readonly ground: string;
  readonly strokes: readonly Stroke[];
  readonly captions: readonly Caption[];
}

export const FONT_PX = 11;
const LINE_PX = 12;
const BASELINE_PX = 4;
/** Of a digit, and of an average letter. */
const LETTER_PX = 6.8;
const NAME_LETTERS = { wide: 16, narrow: 8 };
const LEADER_PX = 16;
const THICKNESS_PX = 46;
const TICK_SPACING_PX = 110;
/** A number over a narrower piece could be meant for its neighbour. */
const LEAST_PIECE_PX = 5;

const nameOf = ({ slab }: Band, { width }: Size) =>
  abridged(shortened(slab.name), width < 560 ? NAME_LETTERS.narrow : NAME_LETTERS.wide);

/** What is left for the section itself, between the heights on the left and the names on the right. */
export function plotOf(size: Size, bands: readonly Band[]): Rect {
  const letters = Math.max(4, ...bands.flatMap((band) => (band.backdrop ? [] : nameOf(band, size).length)));
  const [left, right, top, bottom] = [52, Math.ceil(LEADER_PX + letters * LETTER_PX + THICKNESS_PX + 8), 20, 24];
  return {
    x: left,
    y: top,
    width: Math.max(size.width - left - right, 1),
    height: Math.max(size.height - top - bottom, 1),
  };
}

/** Moves lines of text as little as keeps them apart and between `top` and `bottom`. `wanted` rises. */
export function spreadOut(wanted: readonly number[], top: number, bottom: number): number[] {
  const clumps: { sum: number; count: number; first: number }[] = [];
  for (const y of wanted) {
    let [sum, count] = [y, 1];
    const first = () => clamp(sum / count - ((count - 1) * LINE_PX) / 2, top, bottom - (count - 1) * LINE_PX);
    for (let last; (last = clumps.at(-1)) && last.first + last.count * LINE_PX > first(); clumps.pop())
      [sum, count] = [sum + last.sum, count + last.count];
    clumps.push({ sum, count, first: first() });
  }
  return clumps.flatMap(({ first, count }) => Array.from({ length: count }, (_, line) => first + line * LINE_PX));
}

const px = (value: number) => Math.round(value * 10) / 10;
const crisp = (value: number) => Math.floor(value) + 0.5;

function rectOf(text: string, x: number, y: number): Rect {
  const width = text.length * LETTER_PX;
  return { x: x - width / 2, y: y - FONT_PX / 2, width, height: FONT_PX };
}

class Draftsman {
  readonly strokes: Stroke[] = [];
  readonly captions: Caption[] = [];
  private readonly numbers: Rect[] = [];
  private readonly bodies: Rect[] = [];
  private readonly ink: (typeof INKS)[Theme];
  private readonly right: number;
  private readonly bottom: number;

  constructor(
    private readonly frame: Frame,
    private readonly size: Size,
    private readonly theme: Theme,
  ) {
    this.ink = INKS[theme];
    this.right = frame.plot.x + frame.plot.width;
    this.bottom = frame.plot.y + frame.plot.height;
  }

  /** The slab's top and bottom, if any of it is in view. */
  rowOf({ slab }: Band): { top: number; bottom: number; middle: number } | undefined {
    const { frame } = this;
    const [top, bottom] = [Math.max(frame.y(topOf(slab)), frame.plot.y), Math.min(frame.y(slab.bottomUm), this.bottom)];
    return top <= bottom ? { top, bottom, middle: (top + bottom) / 2 } : undefined;
  }

  /** Pieces that lie within a pixel of each other are drawn as one. */
  body(band: Band): void {
    const row = this.rowOf(band);
    if (!row) return;
    const boxes: [number, number][] = [];
    for (const { piece, left, right } of this.inView(band)) {
      const last = boxes.at(-1);
      if (piece.gap) continue;
      if (last && right - last[1] < 1) last[1] = right;
      else boxes.push([left, right]);
    }
    const [top, height] = [px(row.top), px(Math.max(row.bottom - row.top, 0.5))];
    const d = boxes.map(([left, right]) => `M${px(left)} ${top}v${height}H${px(right)}v${-height}z`).join("");
    for (const [left, right] of boxes) this.bodies.push({ x: left, y: top, width: right - left, height });
    const fill = hexOf(this.faded(band.color, band.backdrop ? 0.6 : 0.55));
    if (d) this.strokes.push({ d, fill, stroke: hexOf(band.color) });
  }

  /** Inside each piece or, if it is too narrow, in clear space above it. */
  widths(band: Band): void {
    const row = this.rowOf(band);
    if (!row) return;
    for (const { piece, left, right } of this.inView(band)) {
      if (piece.gap || piece.open || right - left < LEAST_PIECE_PX) continue;
      const [text, x] = [formatWidth(piece, this.frame.dbuUm), (left + right) / 2];
      const inside = right - left >= text.length * LETTER_PX;
      const y = inside ? row.middle : row.top - FONT_PX / 2 - 1;
      const isClear = () => !this.bodies.some((body) => overlaps(body, rectOf(text, x, y)));
      if ((inside || isClear()) && this.claim(rectOf(text, x, y)))
        this.write(text, x, y, "middle", "width", this.ink.text);
    }
  }

  gaps(band: Band): void {
    const row = this.rowOf(band);
    if (!row) return;
    const y = crisp(row.middle);
    let lines = "";
    for (const { piece, left, right } of this.inView(band)) {
      if (!piece.gap || right - left < LEAST_PIECE_PX) continue;
      const [text, x] = [formatWidth(piece, this.frame.dbuUm), (left + right) / 2];
      const rect = rectOf(text, x, y);
      if (right - left < rect.width || !this.claim(rect)) continue;
      this.write(text, x, y, "middle", "gap", this.ink.muted);
      if (right - left < rect.width + 20) continue;
      // An end that is out of view gets no arrow.
      if (left > this.frame.plot.x) lines += `M${px(left + 5)} ${y - 2.5}l-4 2.5l4 2.5`;
      if (right < this.right) lines += `M${px(right - 5)} ${y - 2.5}l4 2.5l-4 2.5`;
      lines += `M${px(left + 1)} ${y}H${px(rect.x - 2)}M${px(rect.x + rect.width + 2)} ${y}H${px(right - 1)}`;
    }
    this.rule(lines, this.faded(band.color, 0.6));
  }

  /** The faces of the slabs, on the left. Those of thicker slabs go first. */
  heights(thickestFirst: readonly Band[]): void {
    const { plot } = this.frame;
    const written: number[] = [];
    let lines = "";
    for (const heightUm of thickestFirst.flatMap(({ slab }) => [slab.bottomUm, topOf(slab)])) {
      const y = this.frame.y(heightUm);
      if (y < plot.y + 4 || y > this.bottom || written.some((other) => Math.abs(other - y) < LINE_PX)) continue;
      written.push(y);
      lines += `M${plot.x - 4} ${crisp(y)}H${this.right}`;
      this.write(formatHeight(heightUm), plot.x - 7, y, "end", "height", this.ink.muted);
    }
    this.rule(lines, this.grey(0.12));
    this.write("height", 8, plot.y - 10, "start", "scale", hexOf(this.grey(0.55)));
  }

  /** Names and thicknesses, on the right. If not all fit, the thinnest slabs go without. */
  legend(thickestFirst: readonly Band[]): void {
    const { plot } = this.frame;
    const rows = thickestFirst
      .flatMap((band) => {
        const row = this.rowOf(band);
        return row ? { band, y: row.middle } : [];
      })
      .slice(0, Math.floor((plot.height + 8) / LINE_PX) + 1)
      .sort((a, b) => a.y - b.y);
    const wanted = rows.map(({ y }) => y);
    const ys = spreadOut(wanted, plot.y + 4, this.bottom + 12);
    for (const [at, { band, y }] of rows.entries()) {
      const textY = ys[at] ?? y;
      this.rule(`M${this.right + 1} ${px(y)}h3L${this.right + LEADER_PX - 6} ${px(textY)}h3`, band.color);
      this.write(nameOf(band, this.size), this.right + LEADER_PX, textY, "start", "name", this.ink.text);
      this.write(formatHeight(band.slab.thicknessUm), this.size.width - 8, textY, "end", "thickness", this.ink.muted);
    }
    this.write("thickness", this.size.width - 8, plot.y - 10, "end", "scale", hexOf(this.grey(0.55)));
  }

  /** The distance from A below, and the ends and the stretch of the heights above. */
  scale(nominal: boolean): void {
    const { frame } = this;
    const { plot, extent } = frame;
    const stepUm = roundLength(TICK_SPACING_PX / frame.xPxPerUm).um * (plot.width < 300 ? 2 : 1);
    const [fromUm, toUm] = [Math.max(frame.alongUm(plot.x), 0), Math.min(frame.alongUm(this.right), extent.lengthUm)];
    let lines = `M${px(frame.x(fromUm))} ${crisp(this.bottom)}H${px(frame.x(toUm))}`;
    for (let tick = Math.ceil(fromUm / stepUm - 1e-6); tick * stepUm <= toUm; tick++) {
      const x = frame.x(tick * stepUm);
      lines += `M${crisp(x)} ${this.bottom}v5`;
      const text = String(Number((tick * stepUm).toPrecision(12)));
      if (x < this.right - 12) this.write(text, x, this.bottom + 13, "middle", "scale", this.ink.muted);
    }
    this.rule(lines, this.grey(0.4));
    const stretch = Number((frame.zPxPerUm / frame.xPxPerUm).toPrecision(2));
    const note = `µm, ${nominal ? "nominal heights" : "heights"} ${stretch === 1 ? "to scale" : `×${stretch}`}`;
    this.write(note, plot.x + plot.width / 2, plot.y - 10, "middle", "scale", hexOf(this.grey(0.55)));
    for (const [end, x] of [frame.x(0), frame.x(extent.lengthUm)].entries()) {
      if (x < plot.x - 1 || x > this.right + 1) continue;
      this.write(end ? "B" : "A", x, plot.y - 10, end ? "end" : "start", "scale", this.ink.accent);
    }
  }

  private *inView({ pieces }: Band): Generator<{ piece: Piece; left: number; right: number }> {
    const { frame } = this;
    for (const piece of pieces) {
      const left = Math.max(frame.x(piece.fromDbu * frame.dbuUm), frame.plot.x);
      const right = Math.min(frame.x(piece.toDbu * frame.dbuUm), this.right);
      if (left > this.right) return;
      if (left < right) yield { piece, left, right };
    }
  }

  /** False if another number, or a margin, is in the way. */
  private claim(rect: Rect): boolean {
    const { plot } = this.frame;
    const inPlot = rect.x >= plot.x - 2 && rect.x + rect.width <= this.right + 2 && rect.y >= plot.y - 4;
    if (!inPlot || this.numbers.some((other) => overlaps(other, rect))) return false;
    this.numbers.push(rect);
    return true;
  }

  private faded(color: number, share: number): number {
    return mix(BACKGROUNDS[this.theme], color, share);
  }

  private grey(share: number): number {
    return this.faded(this.theme === "dark" ? 0xffffff : 0, share);
  }

  private rule(d: string, color: number): void {
    if (d) this.strokes.push({ d, fill: "none", stroke: hexOf(color) });
  }

  private write(text: string, x: number, y: number, anchor: Caption["anchor"], role: Caption["role"], color: string) {
    this.captions.push({ text, x: px(x), y: Math.round(y + BASELINE_PX), anchor, role, color });
  }
}

/** `bands` are drawn in their order. */
export function drawSection(bands: readonly Band[], frame: Frame, size: Size, theme: Theme, nominal: boolean): Drawing {
  const draftsman = new Draftsman(frame, size, theme);
  const slabs = bands.filter(({ backdrop }) => !backdrop).sort((a, b) => b.slab.thicknessUm - a.slab.thicknessUm);
  draftsman.heights(slabs);
  for (const band of bands) draftsman.body(band);
  // Where numbers compete for room, those of wires win over those of cuts.
  const covered = ({ pieces }: Band) => pieces.reduce((sum, one) => sum + (one.gap ? 0 : one.toDbu - one.fromDbu), 0);
  const fullestFirst = slabs.map((band) => ({ band, covered: covered(band) })).sort((a, b) => b.covered - a.covered);
  for (const { band } of fullestFirst) draftsman.widths(band);
  for (const { band } of fullestFirst) draftsman.gaps(band);
  draftsman.legend(slabs);
  draftsman.scale(nominal);
  return { size, ground: hexOf(BACKGROUNDS[theme]), strokes: draftsman.strokes, captions: draftsman.captions };
}
