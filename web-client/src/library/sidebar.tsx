import { useSignal } from "@preact/signals";
import { Folder, History, LibraryBig, MessageSquare, Upload, Users, type LucideIcon } from "lucide-preact";
import { useMemo } from "preact/hooks";
import { ListRow } from "../ui/list_row";
import { VirtualList } from "../ui/virtual_list";
import { SHELVES, type Shelf } from "./finding";
import { folderRows } from "./folders";
import type { Library } from "./library";

export const ALL_LAYOUTS = "All layouts";
const ICONS: Record<Shelf, LucideIcon> = { recent: History, people: Users, comments: MessageSquare, uploads: Upload };

interface Props {
  readonly library: Library;
  readonly onChosen?: () => void;
}

const number = (count: number) => count.toLocaleString("en");

/** The ways to narrow the library. */
export function Sidebar(props: Props) {
  return (
    <nav class="library-side" aria-label="Parts of the library">
      <Shelves {...props} />
      {props.library.folders.value.children.size > 0 && <h2>Folders</h2>}
      <Folders {...props} />
    </nav>
  );
}

function Shelves({ library, onChosen }: Props) {
  const { folder, shelf: chosen } = library.query.value;
  const [layouts, opened] = [library.layouts.value, library.opened.value];
  const shelves = (Object.keys(SHELVES) as Shelf[]).filter(
    (shelf) => shelf !== "uploads" || library.listing.list.value?.uploads,
  );
  const counts = useMemo(
    () => shelves.map((shelf) => layouts.filter((entry) => SHELVES[shelf].holds(entry, opened)).length),
    [layouts, opened],
  );
  const row = (shelf: Shelf | undefined, count = 0) => {
    const Icon = shelf ? ICONS[shelf] : LibraryBig;
    const choose = () => {
      library.ask({ shelf, folder: "" });
      onChosen?.();
    };
    return (
      <button key={shelf} type="button" class="shelf" aria-current={shelf === chosen && !folder} onClick={choose}>
        <Icon />
        <span class="clip">{shelf ? SHELVES[shelf].label : ALL_LAYOUTS}</span>
        <span class="row-end">{count > 0 && number(count)}</span>
      </button>
    );
  };
  return (
    <>
      {row(undefined, layouts.length)}
      {shelves.map((shelf, index) => row(shelf, counts[index]))}
    </>
  );
}

function Folders({ library, onChosen }: Props) {
  const toggled = useSignal<ReadonlyMap<string, boolean>>(new Map());
  const moved = useSignal<string | undefined>(undefined);
  const [root, chosen] = [library.folders.value, library.query.value.folder];
  const rows = useMemo(() => folderRows(root, chosen, toggled.value), [root, chosen, toggled.value]);
  const current = rows.findIndex(({ folder }) => folder.path === (moved.value ?? chosen));
  const expand = (path: string, open: boolean) => (toggled.value = new Map(toggled.value).set(path, open));
  const choose = (position: number) => {
    moved.value = undefined;
    library.ask({ folder: rows[position]?.folder.path ?? "", shelf: undefined });
    onChosen?.();
  };
  const row = (position: number) => {
    const { folder, depth, expanded } = rows[position] ?? {};
    return (
      folder && (
        <ListRow
          key={folder.path}
          icon={Folder}
          title={folder.name}
          trailing={number(folder.count)}
          selected={folder.path === chosen}
          depth={depth}
          expanded={expanded}
          onExpand={(open) => expand(folder.path, open)}
          onClick={() => choose(position)}
        />
      )
    );
  };
  return (
    <VirtualList
      role="tree"
      label="Folders"
      count={rows.length}
      current={current}
      row={row}
      onCurrent={(position) => (moved.value = rows[position]?.folder.path)}
      onActivate={choose}
      onKeyDown={({ key }) => {
        const path = rows[current]?.folder.path;
        if (path && (key === "ArrowLeft" || key === "ArrowRight")) expand(path, key === "ArrowRight");
      }}
    />
  );
}
