import type { LayoutList_Entry as Entry } from "../generated/library_pb";
import { counted, shortened } from "../format";

const SPANS = [
  ["year", 365.25 * 86_400],
  ["month", 30.44 * 86_400],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

/** Such as "3 days ago". A file from the future, by a file server's clock, is of just now. */
export function ageName(seconds: number): string {
  const span = SPANS.find(([, length]) => seconds >= length);
  return span ? `${counted(Math.floor(seconds / span[1]), span[0])} ago` : "just now";
}

/** Such as "3.59 × 5.19 mm". Empty until the layout has been read. */
export function extentName({ widthUm, heightUm }: Pick<Entry, "widthUm" | "heightUm">): string {
  if (!widthUm && !heightUm) return "";
  const [unit, um] = Math.max(widthUm, heightUm) >= 999.5 ? ["mm", 1000] : ["µm", 1];
  return `${[widthUm, heightUm].map((side) => Number((side / um).toPrecision(3))).join(" × ")} ${unit}`;
}

export function visitorNames({ visitors, visitorCount }: Pick<Entry, "visitors" | "visitorCount">): string {
  const more = visitorCount - visitors.length;
  const names = visitors.map(({ name }) => shortened(name));
  if (more > 0) names.push(counted(more, names.length ? "other" : "visitor"));
  return `${new Intl.ListFormat("en-GB").format(names)} ${visitorCount === 1 ? "is" : "are"} there`;
}
