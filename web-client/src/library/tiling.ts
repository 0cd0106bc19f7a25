const MIN_CARD_PX = 216;
const GAP_PX = 16;
/** Of a card's three lines and their margins, as in library.css. */
const TEXT_PX = 80;
/** In less room than two cards take, each is a row with its picture at the side. */
const ROW_PX = 88;
const ROW_GAP_PX = 8;

/** Where cards lie in a given width. */
export interface Tiling {
  readonly columns: number;
  readonly widthPx: number;
  readonly heightPx: number;
  /** From one card's corner to the next one's. */
  readonly acrossPx: number;
  readonly downPx: number;
}

export function tilingOf(roomPx: number): Tiling {
  const columns = Math.max(1, Math.floor((roomPx + GAP_PX) / (MIN_CARD_PX + GAP_PX)));
  const acrossPx = (roomPx + GAP_PX) / columns;
  const widthPx = Math.floor(acrossPx - GAP_PX);
  if (columns === 1) return { columns, widthPx, heightPx: ROW_PX, acrossPx, downPx: ROW_PX + ROW_GAP_PX };
  const heightPx = Math.round((widthPx * 2) / 3) + TEXT_PX;
  return { columns, widthPx, heightPx, acrossPx, downPx: heightPx + GAP_PX };
}

/** The card that a key leads to, or nothing for any other key. Negative is above the first row. */
export function steppedCard(key: string, from: number, count: number, columns: number, pageRows: number) {
  const last = count - 1;
  const isInLastRow = Math.floor(from / columns) === Math.floor(last / columns);
  const places: Partial<Record<string, number>> = {
    ArrowLeft: Math.max(from - 1, 0),
    ArrowRight: from + 1,
    ArrowUp: from - columns,
    ArrowDown: isInLastRow ? from : from + columns,
    PageUp: Math.max(from - columns * pageRows, from % columns),
    PageDown: from + columns * pageRows,
    Home: 0,
    End: last,
  };
  const place = places[key];
  return place === undefined ? undefined : Math.min(place, last);
}
