import { create } from "@bufbuild/protobuf";
import { effect, signal, untracked } from "@preact/signals";
import type { LayoutInfo } from "../generated/diecast_pb";
import { ViewSchema, type View } from "../generated/view_pb";
import { ADDRESS_DELAY_MS, withFragment } from "../net/location";
import { shortened } from "../format";
import type { Viewer } from "../viewer";
import type { Workbench } from "../workbench";
import { escaped } from "../net/fragment";
import { defaultTop } from "../model/subject";
import { keepTabView, tabView } from "./tab_view";
import { restoreCamera } from "./view_parts";
import { readLink, viewToText, type Layer, type Link } from "./view_text";
import { captureView, restoreView } from "./views";
import { oneForEach } from "../one_for_each";

type KeyHandler = (value: string, withView: boolean) => void;

const keyHandlersOf = oneForEach<Workbench, Map<string, KeyHandler>>(() => new Map());

/** Lets a feature act on a key of its own, in lower case, in a link that is opened: after the link's view, if it has one. */
export function onLinkKey(bench: Workbench, key: string, handle: KeyHandler): void {
  keyHandlersOf(bench).set(key, handle);
}

const layersOf = (info?: LayoutInfo): Layer[] => info?.rows.flatMap(({ paint }) => paint ?? []) ?? [];

/** A link to this layout, with features' own keys and a view if one is given. It holds no credential. */
export function linkTo(bench: Workbench, keys: Readonly<Record<string, string>>, view?: View): string {
  const own = Object.entries(keys).map(([key, value]) => `${key}=${escaped(value)}`);
  const viewText = view ? [viewToText(view, layersOf(bench.viewer.layout.peek()?.info))] : [];
  return withFragment([...own, ...viewText].join("&"));
}

/** Opens the view that the address names, and from then on keeps the address up to date. */
export function bindAddress(bench: Workbench): void {
  const { viewer } = bench;
  /** A fragment that has not been opened yet. */
  const unopened = signal(location.hash.slice(1));
  /** The layout whose first view has been opened. Until then the address is left alone. */
  const openedId = signal<string | undefined>(undefined);
  let openingId: string | undefined;
  addEventListener("hashchange", () => (unopened.value = location.hash.slice(1)));

  const firstLink = (id: string, info: LayoutInfo): Link => {
    const kept = tabView(id);
    const fragment = unopened.peek();
    const isReload = kept && (!fragment || fragment === kept.fragment);
    return isReload ? { view: kept.view, others: new Map(), problems: [] } : readLink(fragment, layersOf(info));
  };
  viewer.firstSubject = (id, info) => firstLink(id, info).view;

  effect(() => {
    const layout = viewer.layout.value;
    if (!layout) openingId = openedId.value = undefined;
    if (!layout || !viewer.calls.epoch.value || (!unopened.value && layout.id === openingId)) return;
    const { id, info } = layout;
    const isFirst = id !== openingId;
    const link = isFirst ? firstLink(id, info) : readLink(unopened.value, layersOf(info));
    openingId = id;
    openedId.value = undefined;
    unopened.value = "";
    void untracked(() => open(bench, link, isFirst)).finally(() => (openedId.value = openingId));
  });

  effect(() => {
    const layout = viewer.layout.value;
    if (!layout?.top || layout.id !== openedId.value || unopened.value) return undefined;
    const view = captureView(bench);
    if (viewer.viewport.rig.moving) return undefined;
    const text = viewToText(view, layersOf(layout.info));
    const isPlain = text === viewToText(create(ViewSchema, { topCell: defaultTop(layout.info)?.name }));
    keepTabView(viewer, view);
    const fragment = isPlain ? "" : text;
    if (withFragment(fragment) === location.href) return undefined;
    const timer = setTimeout(() => {
      history.replaceState(null, "", withFragment(fragment));
      keepTabView(viewer, view);
    }, ADDRESS_DELAY_MS);
    return () => clearTimeout(timer);
  });
}

async function open(bench: Workbench, { view, others, problems }: Link, isFirst: boolean): Promise<void> {
  const missing = [...problems, ...(view ? await restoreView(bench, view) : [])];
  if (view && isFirst) refitUntilSeen(bench.viewer, view);
  const handlers = keyHandlersOf(bench);
  const unknown = [...others.keys()].find((key) => !handlers.has(key));
  if (unknown !== undefined) missing.push(`“${shortened(unknown)}” means nothing here.`);
  if (missing.length) bench.warn(`Part of the link could not be restored. ${missing.join(" ")}`);
  for (const [key, value] of others) handlers.get(key)?.(value, view !== undefined);
}

/** The canvas takes its size only once the bars and panels have appeared around it. */
function refitUntilSeen(viewer: Viewer, view: View): void {
  const stops = [
    viewer.viewport.size.subscribe(() => restoreCamera(viewer, view)),
    viewer.viewport.rig.onSteer(() => stop()),
    effect(() => {
      if (viewer.sharp.value) queueMicrotask(() => stop());
    }),
  ];
  const stop = () => stops.forEach((undo) => undo());
}
