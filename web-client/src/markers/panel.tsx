import { signal } from "@preact/signals";
import { FilePlus2, Focus, ListChecks, Bug, X } from "lucide-preact";
import type { MarkerSetInfo } from "../generated/markers_pb";
import {
  Button,
  EmptyState,
  IconButton,
  MenuButton,
  PanelBar,
  SearchField,
  Segmented,
  shortened,
  type Choice,
} from "../ui/kit";
import type { StateFilter } from "./browser";
import { Details, Stepper, type Parts } from "./details";
import { uploading } from "./files";
import { MarkerTree } from "./tree";

const STATES: Choice<StateFilter>[] = [
  { value: "all", label: "All" },
  { value: "unvisited", label: "Unvisited" },
  { value: "unwaived", label: "Unwaived" },
  { value: "waived", label: "Waived" },
];
const MAX_FILTER_LENGTH = 200;

export function PanelActions({ browser, commands }: Parts) {
  const { cleanRules } = browser;
  const listClean = {
    label: "List rules without markers",
    icon: ListChecks,
    checked: () => cleanRules.value,
    run: () => (cleanRules.value = !cleanRules.value),
  };
  return (
    <>
      {commands.add.enabled?.() && <IconButton command={commands.add} />}
      {!!browser.sets.answer.value?.sets.length && (
        <MenuButton label="Marker options" items={[commands.draw, listClean]} />
      )}
    </>
  );
}

/** What has been read and put away. The set's row keeps its warning sign. */
const dismissed = signal<readonly string[]>([]);

function troublesOf({ name, problem, warnings }: MarkerSetInfo) {
  const notDrawn = problem.includes(name) ? problem : `${shortened(name)} is not drawn. ${problem}`;
  return [
    ...(problem ? [{ text: notDrawn, grave: true }] : []),
    ...warnings.map((warning) => ({ text: `${shortened(name)}: ${warning}`, grave: false })),
  ];
}

function Troubles({ sets }: { sets: readonly MarkerSetInfo[] }) {
  const troubles = sets.flatMap(troublesOf).filter(({ text }) => !dismissed.value.includes(text));
  if (!troubles.length) return null;
  return (
    <div class="marker-troubles">
      {troubles.map(({ text, grave }, index) => (
        <div key={index} class={grave ? "marker-problem" : "marker-warning"}>
          <p role={grave ? "alert" : undefined}>{text}</p>
          <IconButton
            icon={X}
            command={{ label: "Dismiss", run: () => (dismissed.value = [...dismissed.value, text]) }}
          />
        </div>
      ))}
    </div>
  );
}

/** Shown over the canvas, since a file may be dropped while the panel is closed. */
export function UploadProgress() {
  if (!uploading.value) return null;
  const { name, fraction } = uploading.value;
  return (
    <div class="marker-upload floating" role="status">
      <span class="clip">
        {fraction < 1 ? "Sending" : "Reading"} {shortened(name)}
      </span>
      {fraction > 0 && fraction < 1 ? <progress key="known" value={fraction} /> : <progress key="unknown" />}
    </div>
  );
}

function NoMarkers({ browser, commands }: Parts) {
  const { mayAdd, withheld = "" } = browser.sets.answer.value ?? {};
  return (
    <EmptyState icon={Bug} title="No markers">
      {mayAdd ? (
        <>
          <p>Drop a KLayout .lyrdb or Calibre ASCII results on the page. Everybody here then sees them.</p>
          <Button kind="primary" icon={FilePlus2} onClick={commands.add.run}>
            Choose files…
          </Button>
        </>
      ) : (
        withheld || "There are no DRC results for what you can see."
      )}
    </EmptyState>
  );
}

export function MarkerPanel({ browser, commands }: Parts) {
  const { sets, text, state, focus, filter } = browser;
  const listed = sets.answer.value?.sets;
  if (!listed) return sets.failure.value ? <p class="marker-problem">{sets.failure.value}</p> : null;
  if (!listed.length) return <NoMarkers browser={browser} commands={commands} />;
  return (
    <div class={`marker-panel ${browser.current.value ? "chosen" : ""}`}>
      <PanelBar class="marker-filter">
        <SearchField
          label="Filter by rule or cell"
          value={text.value}
          onInput={(typed) => (text.value = typed)}
          maxLength={MAX_FILTER_LENGTH}
        />
      </PanelBar>
      <PanelBar class="marker-filter">
        <Segmented label="Which markers" value={state.value} options={STATES} onChange={(to) => (state.value = to)} />
      </PanelBar>
      {filter.value.focus && (
        <div class="marker-focus">
          <Focus />
          <span class="clip">Only {shortened(focus.value?.title ?? "")}</span>
          <IconButton icon={X} command={{ label: "Show all markers again", run: () => (focus.value = undefined) }} />
        </div>
      )}
      <Troubles sets={listed} />
      <MarkerTree browser={browser} />
      <Details browser={browser} commands={commands} />
      <Stepper browser={browser} commands={commands} />
    </div>
  );
}
