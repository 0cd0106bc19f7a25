import { liesIn, NAMES } from "./finding";

export interface Folder {
  readonly path: string;
  /** Several levels, where each but the last holds nothing else. */
  readonly name: string;
  /** Of layouts, in it and below it. */
  count: number;
  readonly children: Map<string, Folder>;
}

export interface FolderRow {
  readonly folder: Folder;
  readonly depth: number;
  /** Absent if it has no folders. */
  readonly expanded: boolean | undefined;
}

/** The nameless folder above all those of `layouts`. */
export function folderTree(layouts: readonly { readonly folder: string }[]): Folder {
  const counts = new Map<string, number>();
  for (const { folder } of layouts) counts.set(folder, (counts.get(folder) ?? 0) + 1);
  const root: Folder = { path: "", name: "", count: layouts.length, children: new Map() };
  for (const [path, count] of counts) {
    let parent = root;
    for (const name of path ? path.split("/") : []) {
      const folder = parent.children.get(name) ?? {
        path: parent === root ? name : `${parent.path}/${name}`,
        name,
        count: 0,
        children: new Map(),
      };
      folder.count += count;
      parent.children.set(name, folder);
      parent = folder;
    }
  }
  return root;
}

function joined(folder: Folder): Folder {
  const [only] = folder.children.values();
  return only?.count === folder.count ? joined({ ...only, name: `${folder.name}/${only.name}` }) : folder;
}

/** So many rows are all in view. */
const FEW_ROWS = 16;

/** The way down to `chosen` is open, and so are top folders that are alone or small, unless `toggled` says otherwise. */
export function folderRows(root: Folder, chosen: string, toggled: ReadonlyMap<string, boolean>): FolderRow[] {
  const rows: FolderRow[] = [];
  const tops = [...root.children.values()].map(joined);
  const opensTops = tops.length === 1 || tops.reduce((sum, top) => sum + 1 + top.children.size, 0) <= FEW_ROWS;
  const add = ({ children }: Folder, depth: number) => {
    for (const folder of [...children.values()].map(joined).sort((a, b) => NAMES.compare(a.name, b.name))) {
      const open = toggled.get(folder.path) ?? (liesIn(chosen, folder.path) || (!depth && opensTops));
      rows.push({ folder, depth, expanded: folder.children.size ? open : undefined });
      if (open) add(folder, depth + 1);
    }
  };
  add(root, 0);
  return rows;
}
