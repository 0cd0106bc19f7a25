import type { View } from "../generated/view_pb";
import { copyAndSay } from "../ui/kit";
import type { Workbench } from "../workbench";
import { linkTo } from "./address";

/** `keys` are those of `linkTo`, and name what the link opens in place of "view". */
export function copyLink(bench: Workbench, view: View | undefined, keys: Record<string, string> = {}): void {
  const [what = "view"] = Object.keys(keys);
  copyAndSay(bench, linkTo(bench, keys, view), `Link copied. It opens this ${what} for anyone who already has access.`);
}
