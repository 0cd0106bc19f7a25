import { Check, Ellipsis } from "lucide-preact";
import type { Action } from "./buttons";
import { shortened } from "../format";
import { isEnabled, keyName, steppedByKey } from "./keys";
import { PopoverButton, type PopoverButtonProps } from "./popover";

export type MenuItem = (Action & { readonly danger?: boolean }) | "separator";

interface MenuProps {
  readonly items: readonly MenuItem[];
  readonly onClose: () => void;
  /** So many of the first items are tiles, three to a row. */
  readonly tiles?: number;
}

/** The contents of a `Popover` that is a menu. */
export function Menu({ items, onClose, tiles = 0 }: MenuProps) {
  const step = (event: KeyboardEvent & { currentTarget: HTMLElement }) => {
    const buttons = [...event.currentTarget.querySelectorAll<HTMLElement>("button:enabled")];
    const focused = buttons.findIndex((button) => button === document.activeElement);
    buttons[steppedByKey(event, focused, buttons.length) ?? -1]?.focus();
  };
  return (
    <div class={`menu ${tiles ? "tiled" : ""}`} role="menu" onKeyDown={step}>
      {items.map((item, index) =>
        item === "separator" ? (
          <hr key={index} />
        ) : (
          <Item key={index} item={item} isTile={index < tiles} onClose={onClose} />
        ),
      )}
    </div>
  );
}

function Item({
  item,
  isTile,
  onClose,
}: {
  item: Exclude<MenuItem, "separator">;
  isTile: boolean;
  onClose: () => void;
}) {
  const { icon: Icon, label, keys, danger } = item;
  const checked = item.checked?.();
  return (
    <button
      type="button"
      class={isTile ? "tile" : danger ? "danger" : ""}
      title={isTile && keys?.[0] ? keyName(keys[0]) : undefined}
      role={checked === undefined ? "menuitem" : "menuitemcheckbox"}
      aria-checked={checked}
      disabled={!isEnabled(item)}
      onClick={({ currentTarget }) => {
        // At once, so that the command finds the page no longer inert.
        currentTarget.closest("dialog")?.close();
        onClose();
        item.run();
      }}
    >
      {Icon ? <Icon /> : <span class="lucide" />}
      <span class="clip">{shortened(label)}</span>
      {checked && <Check class="tick" />}
      {keys?.[0] && <kbd>{keyName(keys[0])}</kbd>}
    </button>
  );
}

interface Props extends Omit<PopoverButtonProps, "children"> {
  readonly items: readonly MenuItem[] | (() => readonly MenuItem[]);
}

export function MenuButton({ items, ...button }: Props) {
  return (
    <PopoverButton icon={button.face ? undefined : Ellipsis} {...button}>
      {(close) => <Menu items={typeof items === "function" ? items() : items} onClose={close} />}
    </PopoverButton>
  );
}
