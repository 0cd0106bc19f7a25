import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Card } from "./card";
import type { Library } from "./library";
import { steppedCard, tilingOf } from "./tiling";

/** Rows are built when they come this near to the window. */
const AHEAD_PX = 160;

interface Props {
  readonly library: Library;
  /** Above the cards, and scrolled with them. */
  readonly children: (columns: number) => ComponentChildren;
}

/** The layouts that were found. Only those in view are built, and the one that has the keyboard. */
export function Cards({ library, children }: Props) {
  const found = library.found.value;
  const query = library.query.value;
  const scroller = useRef<HTMLElement>(null);
  const list = useRef<HTMLUListElement>(null);
  const [{ roomPx, first, end }, setView] = useState({ roomPx: 0, first: 0, end: 0 });
  const [focus, setFocus] = useState<{ id: string; byKey: boolean }>();
  const { columns, widthPx, heightPx, acrossPx, downPx } = tilingOf(roomPx);

  const measure = () => {
    if (!scroller.current || !list.current) return;
    const { scrollTop, clientHeight } = scroller.current;
    const { offsetTop, clientWidth } = list.current;
    const tiling = tilingOf(clientWidth);
    const rowAt = (px: number) => Math.max(0, (scrollTop - offsetTop + px) / tiling.downPx);
    const from = Math.floor(rowAt(-AHEAD_PX)) * tiling.columns;
    const to = Math.ceil(rowAt(clientHeight + AHEAD_PX)) * tiling.columns;
    if (clientWidth !== roomPx || from !== first || to !== end) setView({ roomPx: clientWidth, first: from, end: to });
    if (clientWidth === roomPx) library.passed = rowAt(0) * columns;
  };
  // A new search starts at the top, and an old one where it was left, also in another width.
  useLayoutEffect(() => {
    const { passed } = library;
    if (roomPx && list.current)
      scroller.current?.scrollTo(0, passed && list.current.offsetTop + (passed / columns) * downPx);
  }, [query, roomPx]);
  useLayoutEffect(measure);

  const focused = focus ? found.findIndex(({ id }) => id === focus.id) : -1;
  const linkAt = (position: number) => list.current?.querySelector<HTMLElement>(`[data-position="${position}"] > a`);
  useLayoutEffect(() => {
    if (!focus?.byKey) return;
    linkAt(focused)?.focus({ preventScroll: true });
    linkAt(focused)?.scrollIntoView({ block: "nearest" });
  }, [focus]);

  const step = (event: KeyboardEvent) => {
    const { target, key } = event;
    if (event.defaultPrevented || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (!(target instanceof Element) || !scroller.current) return;
    const inSearch = target.matches(".library-search input");
    const onCard = list.current?.contains(target) === true && focused >= 0;
    if (inSearch ? key !== "ArrowDown" : !onCard && target !== document.body && target !== scroller.current) return;
    const pageRows = Math.max(1, Math.floor(scroller.current.clientHeight / downPx));
    const start = Math.ceil(library.passed / columns) * columns;
    let next = steppedCard(key, onCard ? focused : start, found.length, columns, pageRows);
    if (next === undefined || !found.length) return;
    if (!onCard && key.startsWith("Arrow")) next = Math.min(start, found.length - 1);
    event.preventDefault();
    const id = found[next]?.id;
    if (id) setFocus({ id, byKey: true });
    else library.focusSearch.value = true;
    if (!id) scroller.current.scrollTo(0, 0);
  };
  const latest = useRef({ measure, step });
  latest.current = { measure, step };
  useEffect(() => {
    const observer = new ResizeObserver(() => latest.current.measure());
    if (scroller.current) observer.observe(scroller.current);
    const onKey = (event: KeyboardEvent) => latest.current.step(event);
    addEventListener("keydown", onKey);
    return () => {
      observer.disconnect();
      removeEventListener("keydown", onKey);
    };
  }, []);

  const positions = Array.from({ length: Math.max(0, Math.min(end, found.length) - first) }, (_, at) => first + at);
  if (focused >= 0 && focused < first) positions.unshift(focused);
  else if (focused >= end) positions.push(focused);
  const noteFocus = ({ target }: FocusEvent) => {
    const id = found[Number((target as Element).closest("li")?.dataset.position)]?.id;
    if (id && id !== focus?.id) setFocus({ id, byKey: false });
  };
  return (
    <main class="library-main scroll" ref={scroller} onScroll={measure}>
      {children(columns)}
      <ul
        class={`chip-cards ${columns === 1 ? "rows" : ""} ${query.text.trim() ? "searched" : ""}`}
        aria-label="Layouts"
        ref={list}
        style={{ height: `${Math.ceil(found.length / columns) * downPx}px` }}
        onFocusIn={noteFocus}
      >
        {positions.map((position) => {
          const entry = found[position];
          const style = {
            left: `${Math.round((position % columns) * acrossPx)}px`,
            top: `${Math.floor(position / columns) * downPx}px`,
            width: `${widthPx}px`,
            height: `${heightPx}px`,
          };
          return entry && <Card key={entry.id} library={library} entry={entry} position={position} style={style} />;
        })}
      </ul>
    </main>
  );
}
