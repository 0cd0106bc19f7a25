import type { Command, Workbench } from "../workbench";
import { keyName } from "../ui/keys";

const GESTURES = [
  { label: "Pan", how: "Drag with the mouse, a pen or fingers" },
  { label: "Zoom", how: "Turn the wheel, or pinch" },
];

const MAX_KEYS = 4;
const FIRST_GROUPS = ["Tools", "Panels", "View"];
const LAST_GROUPS = ["Page", "Help"];

/** Commands under their headings. */
export function grouped(commands: readonly Command[]): [string, Command[]][] {
  const middle = commands.map(({ group }) => group).filter((group) => !LAST_GROUPS.includes(group));
  return [...new Set([...FIRST_GROUPS, ...middle, ...LAST_GROUPS])]
    .map((name): [string, Command[]] => [name, commands.filter(({ group }) => group === name)])
    .filter(([, members]) => members.length > 0);
}

/** Commands that differ only in a last number or direction share a line. */
function lines(commands: readonly Command[]): [string, string[]][] {
  const keysByLabel = new Map<string, string[]>();
  for (const { label, keys = [] } of commands) {
    const stem = /^(\d|Arrow)/.test(keys[0] ?? "") ? label.replace(/ (\d|left|right|up|down)$/, "") : label;
    keysByLabel.set(stem, [...(keysByLabel.get(stem) ?? []), ...keys.map(keyName)]);
  }
  return [...keysByLabel].map(([label, keys]) => [
    label,
    keys.length > MAX_KEYS ? [`${keys[0] ?? ""} to ${keys.at(-1) ?? ""}`] : keys,
  ]);
}

export function Help({ bench }: { bench: Workbench }) {
  return (
    <div class="help">
      <section>
        <h3>Gestures</h3>
        <dl>
          {[...GESTURES, ...bench.gestures].map(({ label, how }) => (
            <div key={label}>
              <dt>{label}</dt>
              <dd>{how}</dd>
            </div>
          ))}
        </dl>
      </section>
      {grouped(bench.commands.filter(({ keys }) => keys?.length)).map(([group, commands]) => (
        <section key={group}>
          <h3>{group}</h3>
          <dl>
            {lines(commands).map(([label, keys]) => (
              <div key={label}>
                <dt>{label}</dt>
                <dd>
                  {keys.map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </dd>
              </div>
            ))}
          </dl>
        </section>
      ))}
    </div>
  );
}
