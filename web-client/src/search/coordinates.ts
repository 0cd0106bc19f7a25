// Reads a point or a box in the spellings of tool reports: 12.5 30, (12.5, 30), 12500nm,30000nm, (1,2;3,4),
// {1 2} {3 4}, x=1 y=2, "bbox = ( 1, 2 ) - ( 3, 4 ) on Layer met1". More than two points stand for the box around them.

import { shortened } from "../format";
import { boxAround, type Box } from "../view/camera";

const MAX_LENGTH = 20_000;
const MAX_NUMBER = 1e15;
const UNITS_UM = new Map([
  ["pm", 1e-6],
  ["nm", 1e-3],
  ...["um", "u", "μm", "μ", "micron", "microns"].map((name) => [name, 1] as const),
  ["mm", 1e3],
]);
const AXES = [
  { axis: "x", names: /^(x[0-2]?|(ll|ur|l|u)x|x(l|h|lo|hi|min|max)|left|right)$/ },
  { axis: "y", names: /^(y[0-2]?|(ll|ur|l|u)y|y(l|h|lo|hi|min|max)|bottom|top)$/ },
] as const;
const FILLERS = /^(at|to|from|and|xy|box|bbox|rect|point|location|coordinates?|ll|ur)$/;
const TOKEN = /(?<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)|(?<word>\p{L}[\p{L}\d_]*)|(?<mark>\S)/gu;
const SEPARATORS = /[,;:=/|()[\]{}<>"'`@]/;

interface Value {
  readonly number: number;
  readonly axis: "x" | "y" | undefined;
  unitUm?: number;
}

class Unreadable extends Error {}

/** In micrometres. A point is a box without size. */
export type Reading = { readonly boxUm: Box } | { readonly problem: string };

/** Whether text that is no place was probably meant as one, rather than as a name. */
export const resemblesCoordinates = (text: string): boolean =>
  /^\s*([([{]|[-+−]?\.?\d.*[\s,;]\S|[xy]\s*[=:])/i.test(text);

export function readCoordinates(typed: string, dbuUm: number): Reading {
  try {
    const values = readValues(withoutRemarks(normalised(typed)), dbuUm);
    return { boxUm: boxOf(values) };
  } catch (error) {
    if (error instanceof Unreadable) return { problem: error.message };
    throw error;
  }
}

function normalised(typed: string): string {
  if (typed.length > MAX_LENGTH)
    throw new Unreadable(`That is over ${MAX_LENGTH.toLocaleString("en")} characters long.`);
  return typed
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\u2010-\u2015\u2212]/g, "-")
    .replace(/\p{Cf}/gu, "")
    .replace(/[.\s]$/, "");
}

/** Of a line from a report, keeps the bracketed numbers and the units that follow them. */
function withoutRemarks(text: string): string {
  if (/[\p{L}\d_][[<]\d/u.test(text)) throw new Unreadable("That is a name with an index, not a place.");
  const first = text.search(/[([{]\s*[-+.\d]/);
  const last = Math.max(...[")", "]", "}"].map((bracket) => text.lastIndexOf(bracket)));
  const opensWithNumber = /^\s*([-+.\d]|[xy]\s*[=:])/.test(text);
  if (first < 0 || last < first || opensWithNumber || /\w/.test(text.charAt(first - 1))) return text;
  const rest = text.slice(last + 1);
  if (/^[\s,;]*[-+.]?\d/.test(rest)) return text;
  const unit = /^\s*(\p{L}+)/u.exec(rest)?.[1] ?? "";
  return text.slice(first, last + 1) + (UNITS_UM.has(unit) || unit === "dbu" ? unit : "");
}

function readValues(text: string, dbuUm: number): Value[] {
  if (/\d,0\d\d(?![\d.])/.test(text) || /^\s*(-?\d{1,3}(,\d{3})+(\.\d+)?\s*\p{L}+[,;]?(\s+|$)){2}$/u.test(text)) {
    throw new Unreadable("A comma separates two numbers. Write 12500, not 12,500.");
  }
  const values: Value[] = [];
  let axis: Value["axis"];
  let numberEnd = -1;
  for (const { 0: token, index, groups = {} } of text.matchAll(TOKEN)) {
    const named = AXES.find(({ names }) => names.test(token));
    const unitUm = token === "dbu" ? dbuUm : UNITS_UM.get(token);
    if (groups.number) {
      if (index === numberEnd) throw new Unreadable(`Put a comma or a blank before “${shortened(token)}”.`);
      if (Math.abs(Number(token)) > MAX_NUMBER) throw new Unreadable(`“${shortened(token)}” is too large.`);
      values.push({ number: Number(token), axis });
      [axis, numberEnd] = [undefined, index + token.length];
    } else if (unitUm !== undefined && values.length) {
      // A unit also serves the bare numbers before it, as in "(1, 2) nm".
      for (const value of values.slice(values.findLastIndex((earlier) => earlier.unitUm !== undefined) + 1))
        value.unitUm = unitUm;
    } else if (named) axis = named.axis;
    else if (groups.word ? !FILLERS.test(token) : !isSeparator(token, values.length)) {
      const hint = groups.word && values.length ? " Units are nm, µm, mm and dbu." : "";
      throw new Unreadable(`“${shortened(token)}” is not a number.${hint}`);
    }
  }
  if (values.some(({ unitUm }) => unitUm !== undefined) && values.at(-1)?.unitUm === undefined) {
    throw new Unreadable("The last number has no unit, though an earlier one has.");
  }
  return values;
}

/** A dash on its own can only stand between two points. */
const isSeparator = (mark: string, valuesBefore: number) =>
  SEPARATORS.test(mark) || (mark === "-" && valuesBefore > 0 && valuesBefore % 2 === 0);

function boxOf(values: readonly Value[]): Box {
  if (!values.length) throw new Unreadable("Give x and y, such as 12.5, 30.");
  if (values.length % 2) {
    const found = values.length === 1 ? "is one number" : `are ${values.length} numbers`;
    throw new Unreadable(`There ${found}. A point takes two, and a box four.`);
  }
  const along = (axis: "x" | "y") =>
    values
      .filter((value, index) => (value.axis ?? (index % 2 ? "y" : "x")) === axis)
      .map(({ number, unitUm = 1 }) => Number((number * unitUm).toPrecision(15)));
  const [xs, ys] = [along("x"), along("y")];
  if (xs.length !== ys.length) throw new Unreadable("Each x needs a y.");
  return boxAround(xs.map((x, index) => ({ x, y: ys[index] ?? 0 })));
}
