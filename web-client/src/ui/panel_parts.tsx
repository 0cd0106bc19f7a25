import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { CopyButton } from "./buttons";
import { shortened } from "../format";

interface Parent {
  readonly children?: ComponentChildren;
}

/** A row of controls, with a panel's margins. */
export function PanelBar({ children, class: extra = "" }: Parent & { class?: string }) {
  return <div class={`panel-bar ${extra}`}>{children}</div>;
}

export function Section({ title, actions, children }: Parent & { title: string; actions?: ComponentChildren }) {
  return (
    <section class="section">
      <header>
        <h3 class="clip">{title}</h3>
        {actions}
      </header>
      {children}
    </section>
  );
}

/** Names and values. Each value can be copied in full, as the row's third text if it has one. */
export function Facts({ rows }: { rows: readonly (readonly [name: string, value: string, copied?: string])[] }) {
  return (
    <dl class="facts">
      {rows.map(([name, value, copied = value], index) => (
        <div key={index}>
          <dt class="clip">{shortened(name)}</dt>
          <dd>
            <span>{shortened(value)}</span>
            <CopyButton text={copied} label={`Copy ${shortened(name)}`} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** Fills a panel that has nothing to list, and says what would put something there. */
export function EmptyState({ icon: Icon, title, children }: Parent & { icon?: LucideIcon; title: string }) {
  return (
    <div class="empty-state">
      {Icon && <Icon />}
      <h3>{title}</h3>
      {children && <div>{children}</div>}
    </div>
  );
}
