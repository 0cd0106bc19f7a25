import { ChevronRight, type LucideIcon } from "lucide-preact";
import type { ComponentChildren, HTMLAttributes } from "preact";
import { shortened } from "../format";

interface Props extends Omit<HTMLAttributes<HTMLDivElement>, "title" | "class" | "icon"> {
  readonly title: ComponentChildren;
  /** A second line, in a list of `tall` rows. */
  readonly detail?: ComponentChildren;
  readonly icon?: LucideIcon;
  /** Before the title, such as a swatch, and at the row's end, such as a count or buttons. */
  readonly leading?: ComponentChildren;
  readonly trailing?: ComponentChildren;
  readonly selected?: boolean;
  readonly dim?: boolean;
  /** Makes it a row of a tree. `expanded` is absent for a leaf. */
  readonly depth?: number;
  readonly expanded?: boolean;
  readonly onExpand?: (expanded: boolean) => void;
  readonly class?: string;
}

const MAX_INDENT = 8;

export function ListRow(props: Props) {
  const { title, detail, icon: Icon, leading, trailing, selected, dim, depth, expanded, onExpand, ...rest } = props;
  const plain = (text: ComponentChildren) => (typeof text === "string" ? shortened(text) : text);
  const fold = (event: Event) => {
    if (expanded === undefined || !onExpand) return;
    event.stopPropagation();
    onExpand(!expanded);
  };
  return (
    <div
      role={depth === undefined ? "option" : "treeitem"}
      aria-selected={selected ?? false}
      aria-level={depth === undefined ? undefined : depth + 1}
      aria-expanded={expanded}
      {...rest}
      class={`list-row ${dim ? "dim" : ""} ${props.class ?? ""}`}
      style={{ "--depth": Math.min(depth ?? 0, MAX_INDENT) }}
    >
      {depth !== undefined && (
        <span class="row-fold" onClick={fold} onDblClick={(event) => event.stopPropagation()}>
          {expanded !== undefined && <ChevronRight />}
        </span>
      )}
      {Icon && <Icon />}
      {leading}
      <span class="row-text" title={typeof title === "string" ? shortened(title) : undefined}>
        <span class="row-title clip">{plain(title)}</span>
        {detail && <span class="row-detail clip">{plain(detail)}</span>}
      </span>
      {trailing !== undefined && <span class="row-end">{trailing}</span>}
    </div>
  );
}
