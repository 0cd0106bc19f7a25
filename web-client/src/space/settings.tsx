import { effect } from "@preact/signals";
import { Crop, Rotate3d, Undo2, X } from "lucide-preact";
import { panelCommand } from "../ui/dock";
import { Button, Segmented, Slider } from "../ui/kit";
import { PLAIN_STAGING } from "../view/eye";
import { PERSPECTIVE } from "../view/stance";
import type { Command, Panel, Workbench } from "../workbench";
import type { Space } from "./space";
import { timesText } from "../view/wording";

export const CLIP_TOOL = "clip";

const LENSES = [
  { value: true, label: "Perspective" },
  { value: false, label: "Orthographic" },
];

type SettingProps = Parameters<typeof Slider>[0] & { readonly reading: string };

function Setting({ reading, ...slider }: SettingProps) {
  return (
    <div class="space-setting">
      <span aria-hidden>{slider.label}</span>
      <Slider {...slider} />
      <span class="number muted">{reading}</span>
    </div>
  );
}

function Settings({ bench, space }: { bench: Workbench; space: Space }) {
  const { pose } = space;
  if (!pose) return null;
  const { exaggeration, lightDeg, clip } = pose.staging;
  const share = (label: string, key: "explode" | "cutTop" | "cutBottom") => (
    <Setting
      label={label}
      min={0}
      max={100}
      value={Math.round(100 * pose.staging[key])}
      reading={`${Math.round(100 * pose.staging[key])}%`}
      onInput={(percent) => space.restage({ [key]: percent / 100 })}
    />
  );
  return (
    <div class="space-settings scroll">
      <Segmented
        label="Projection"
        value={pose.perspective > 0}
        options={LENSES}
        onChange={(perspective) => space.look({ perspective: perspective ? PERSPECTIVE : 0 })}
      />
      <Setting
        label="Height"
        min={-2}
        max={8}
        step={0.125}
        value={Math.log2(exaggeration)}
        reading={timesText(exaggeration)}
        onInput={(doublings) => space.restage({ exaggeration: 2 ** doublings })}
      />
      {share("Explode", "explode")}
      {share("Cut top", "cutTop")}
      {share("Cut bottom", "cutBottom")}
      <Setting
        label="Light"
        min={-180}
        max={180}
        step={5}
        value={lightDeg}
        reading={`${Math.round(lightDeg)}°`}
        onInput={(deg) => space.restage({ lightDeg: deg })}
      />
      <footer>
        {clip ? (
          <Button icon={X} onClick={() => space.restage({ clip: undefined })}>
            Remove the clip
          </Button>
        ) : (
          <Button icon={Crop} onClick={() => (bench.tool.value = CLIP_TOOL)}>
            Clip to a box
          </Button>
        )}
        <Button kind="quiet" icon={Undo2} onClick={() => space.restage({ ...PLAIN_STAGING, clip: undefined })}>
          Reset
        </Button>
      </footer>
      <p class="muted">Rulers, labels, drawings and the grid show in 2D only.</p>
    </div>
  );
}

/** Adds the panel, which is there only in 3D and gives way to the one before it. Returns what opens it. */
export function addSettings(bench: Workbench, space: Space): Command {
  const { inSpace } = bench.viewer.viewport;
  const panel: Panel = {
    id: "space",
    label: "3D settings",
    icon: Rotate3d,
    available: () => inSpace.value,
    Body: () => <Settings bench={bench} space={space} />,
  };
  bench.panels.push(panel);
  let before: string | undefined;
  effect(() => {
    if (bench.panel.value !== panel.id) before = bench.panel.value;
    else if (!inSpace.value) bench.panel.value = before;
  });
  return panelCommand(bench, panel);
}
