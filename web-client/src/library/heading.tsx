import { ChevronRight, FolderOpen, FolderTree, Link, SearchX, TriangleAlert, Upload } from "lucide-preact";
import { Fragment } from "preact";
import { Banner } from "../ui/banner";
import { Button } from "../ui/buttons";
import { OutdatedBanner, TroubleBanner } from "../ui/connection_banners";
import { Select } from "../ui/fields";
import { counted, shortened } from "../format";
import { EmptyState } from "../ui/panel_parts";
import { PopoverButton } from "../ui/popover";
import { SmallCard } from "./card";
import { EVERYTHING, find, ORDERS, SHELVES, type Order } from "./finding";
import type { Library } from "./library";
import { ALL_LAYOUTS, Sidebar } from "./sidebar";
import { pickUploads, UploadSummary } from "./upload_parts";

const MAX_RECENT_IN_ROW = 6;
/** Fewer are all in view anyway. */
const MIN_LAYOUTS_FOR_RECENT = 9;
const ORDER_CHOICES = Object.entries(ORDERS).map(([value, { label }]) => ({ value: value as Order, label }));
const EMPTY_SHELVES = {
  recent: "The layouts that you open in this browser gather here.",
  people: "Nobody has a layout open just now.",
  comments: "No layout has an open comment.",
  uploads: "Drop a layout anywhere on this page, with its style and technology files.",
};

interface Props {
  readonly library: Library;
}

export function Banners({ library }: Props) {
  const { listing } = library;
  return (
    <div class="library-banners">
      <TroubleBanner line={listing} />
      <OutdatedBanner />
      {library.carried.value && (
        <Banner icon={Link} action={{ label: "Forget it", run: () => library.dropCarried() }}>
          This link names a view, but no layout. Choose the one that it is for.
        </Banner>
      )}
    </div>
  );
}

/** All that lies above the cards. */
export function Heading({ library, columns }: Props & { columns: number }) {
  const { text, folder, shelf, order } = library.query.value;
  const { uploads, notices = [] } = library.listing.list.value ?? {};
  const count = library.found.value.length;
  const isEverything = !text && !folder && !shelf;
  return (
    <>
      {(isEverything ? notices : []).map((notice) => (
        <p key={notice} class="library-notice" role="note">
          <TriangleAlert />
          {notice}
        </p>
      ))}
      {isEverything && <Recent library={library} columns={columns} />}
      <header class="library-heading">
        <PopoverButton label="Folders" icon={FolderTree} class="side-button" bodyClass="side-popover">
          {(close) => <Sidebar library={library} onChosen={close} />}
        </PopoverButton>
        <h1>{folder ? <Path library={library} path={folder} /> : shelf ? SHELVES[shelf].label : ALL_LAYOUTS}</h1>
        <span class="library-count muted number" role="status">
          {text.trim() ? `${count.toLocaleString("en")} found` : counted(count, "layout")}
        </span>
        {shelf !== "recent" && count > 1 && (
          <Select label="Order" value={order} options={ORDER_CHOICES} onChange={(to) => library.ask({ order: to })} />
        )}
      </header>
      {shelf === "uploads" && uploads && <UploadSummary library={library} terms={uploads} />}
      {!count && <Nothing library={library} />}
    </>
  );
}

function Path({ library, path }: Props & { path: string }) {
  const names = path.split("/");
  return (
    <>
      {names.slice(0, -1).map((name, level) => (
        <Fragment key={level}>
          <button type="button" onClick={() => library.ask({ folder: names.slice(0, level + 1).join("/") })}>
            <span class="clip">{shortened(name)}</span>
          </button>
          <ChevronRight />
        </Fragment>
      ))}
      <span class="clip">{shortened(names.at(-1) ?? "")}</span>
    </>
  );
}

/** One above each column, or beside a single column a row that scrolls. */
function Recent({ library, columns }: Props & { columns: number }) {
  const layouts = library.layouts.value;
  const recent = find(layouts, { ...EVERYTHING, shelf: "recent" }, library.opened.value);
  if (!recent.length || layouts.length < MIN_LAYOUTS_FOR_RECENT) return null;
  return (
    <section class="library-recent">
      <h2>{SHELVES.recent.label}</h2>
      <ul style={columns > 1 ? { gridTemplateColumns: `repeat(${columns}, 1fr)`, gap: "16px" } : {}}>
        {recent.slice(0, columns > 1 ? columns : MAX_RECENT_IN_ROW).map((entry) => (
          <SmallCard key={entry.id} library={library} entry={entry} />
        ))}
      </ul>
    </section>
  );
}

function Nothing({ library }: Props) {
  const { text, folder, shelf } = library.query.value;
  const layouts = library.layouts.value;
  if (text.trim() && layouts.length) {
    const elsewhere = folder || shelf ? find(layouts, { ...EVERYTHING, text }, []).length : 0;
    return (
      <EmptyState icon={SearchX} title={`Nothing matches “${shortened(text.trim())}”${elsewhere ? " here" : ""}`}>
        <p>Every word must be in a layout’s name or folder.</p>
        {elsewhere > 0 && (
          <Button onClick={() => library.ask({ folder: "", shelf: undefined })}>
            Show {counted(elsewhere, "layout")} elsewhere
          </Button>
        )}
      </EmptyState>
    );
  }
  const mayUpload = library.listing.list.value?.uploads && !folder && (!shelf || shelf === "uploads");
  const why = folder
    ? "This folder has no layouts, or none that you may open."
    : "GDSII and OASIS files appear here as soon as they are in a folder that you may see.";
  return (
    <EmptyState icon={FolderOpen} title={shelf || folder ? "Nothing here" : "No layouts yet"}>
      <p>{shelf ? EMPTY_SHELVES[shelf] : why}</p>
      {mayUpload && (
        <Button icon={Upload} onClick={() => pickUploads(library)}>
          Choose files…
        </Button>
      )}
    </EmptyState>
  );
}
