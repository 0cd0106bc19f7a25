import { ChevronLeft, ChevronRight, Eye, FilePlus2, Link, MessageSquarePlus, ShieldCheck, X } from "lucide-preact";
import { canComment, startComment } from "../review/start_comment";
import { copyLink } from "../views/copy_link";
import { captureView } from "../views/views";
import type { Command } from "../workbench";
import type { MarkerBrowser } from "./browser";
import { waiveCurrent } from "./decisions";
import { chooseFiles } from "./files";
import { idText } from "./ids";

export const LINK_KEY = "marker";

export type MarkerCommands = ReturnType<typeof markerCommands>;

export function markerCommands(browser: MarkerBrowser) {
  const { bench, any, current, currentShape, drawn } = browser;
  const command = (parts: Omit<Command, "group">): Command => ({ group: "Markers", ...parts });
  const comment = () => {
    const box = currentShape.value?.box;
    if (box) startComment(bench, { box, text: `${current.value?.rule} in ${current.value?.cell}: ` });
  };
  return {
    next: command({
      label: "Next marker",
      icon: ChevronRight,
      keys: ["n"],
      enabled: () => any.value,
      run: () => browser.step(1),
    }),
    previous: command({
      label: "Previous marker",
      icon: ChevronLeft,
      keys: ["N"],
      enabled: () => any.value,
      run: () => browser.step(-1),
    }),
    waive: command({
      label: "Waive this marker…",
      icon: ShieldCheck,
      keys: ["W"],
      enabled: () => browser.mayDecide.value && !!current.value,
      run: () => waiveCurrent(browser),
    }),
    comment: command({
      label: "Comment on this marker",
      icon: MessageSquarePlus,
      enabled: () => canComment.value && !!currentShape.value?.box,
      run: comment,
    }),
    link: command({
      label: "Copy a link to this marker",
      icon: Link,
      enabled: () => !!current.value,
      run: () => copyLink(bench, captureView(bench), { [LINK_KEY]: idText(current.value?.shape?.id) }),
    }),
    deselect: command({
      label: "Deselect the marker",
      icon: X,
      keys: ["Escape"],
      enabled: () => !!current.value,
      run: () => (browser.choice.value = undefined),
    }),
    draw: command({
      label: "Draw markers",
      icon: Eye,
      enabled: () => any.value,
      checked: () => drawn.value,
      run: () => (drawn.value = !drawn.value),
    }),
    add: command({
      label: "Add marker files…",
      icon: FilePlus2,
      inMenu: true,
      enabled: () => browser.sets.answer.value?.mayAdd ?? false,
      run: () => void chooseFiles(browser),
    }),
  };
}
