import type { Layer } from "./entries";

/** One conductor, with its pins and the cuts above and below it. */
export interface StackStep {
  readonly level: number;
  readonly label: string;
  readonly wires: readonly Layer[];
  readonly layers: readonly Layer[];
}

const STACK_NAME = /^(top[ _]?)?(?:(metal|met|me|m)|via|vi|v)[ _-]?(\d*)(?![a-z\d])/i;
const NOT_CONDUCTING = /fill|dummy|block|obs|slot|slit|mask|bound/i;
/** Metals called "top" count from here. */
const TOP_LEVEL = 100;

/** As `Row.stackLevel`, from names such as "Metal2", "M2.pin", "via2" and "V23". */
function levelByName({ label }: Layer): number {
  const [found, top, metal, digits = ""] = STACK_NAME.exec(label) ?? [];
  if (!found || (metal && !digits) || NOT_CONDUCTING.test(label)) return 0;
  const number = Number(digits || 1);
  if (top) return TOP_LEVEL + 2 * number - (metal ? 0 : 1);
  if (metal) return 2 * number + 2;
  const joinsTwo = number > 11 && number % 11 === 1;
  return 2 * (joinsTwo ? Math.floor(number / 10) : number) + 3;
}

function stepsBy(layers: readonly Layer[], levelOf: (layer: Layer, index: number) => number): StackStep[] {
  const levels = new Map<number, Layer[]>();
  layers.forEach((layer, index) => {
    const level = levelOf(layer, index);
    if (!levels.has(level)) levels.set(level, []);
    levels.get(level)?.push(layer);
  });
  const steps = [...levels].flatMap(([level, members]) => {
    const wires = members.filter(({ background }) => !background).sort((a, b) => a.label.length - b.label.length);
    if (!level || level % 2 || !wires[0]) return [];
    const around = [level - 1, level, level + 1].flatMap((near) => levels.get(near) ?? []);
    return [{ level, label: wires[0].label, wires, layers: around }];
  });
  return steps.sort((a, b) => a.level - b.level);
}

/** Bottom first: as the kit knows it, or else by the layers' names, or else each layer that is no blanket in turn. */
export function metalStack(layers: readonly Layer[]): StackStep[] {
  const byKit = stepsBy(layers, ({ stackLevel }) => stackLevel);
  if (byKit.length) return byKit;
  const byName = stepsBy(layers, levelByName);
  return byName.length > 1 ? byName : stepsBy(layers, (_, index) => 2 * index + 2);
}
