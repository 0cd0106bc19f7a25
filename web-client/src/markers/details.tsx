import { ChevronLeft, ChevronRight, ShieldCheck, ShieldOff, Undo2 } from "lucide-preact";
import { DecideMarkersRequest_Decision as Decision, type FoundMarker, type MarkerNote } from "../generated/markers_pb";
import { Avatar } from "../presence/avatar";
import { peopleOf } from "../presence/people";
import { Button, Facts, IconButton, MenuButton, shortened, type MenuItem } from "../ui/kit";
import { PANEL_ID, type MarkerBrowser } from "./browser";
import type { MarkerCommands } from "./commands";
import { mark, withdraw } from "./decisions";
import { fullTime } from "../format";

export interface Parts {
  readonly browser: MarkerBrowser;
  readonly commands: MarkerCommands;
}

const number = (count: number) => count.toLocaleString("en");
const position = ({ ordinal, total }: FoundMarker) =>
  ordinal ? `${number(ordinal)} of ${number(total)}` : `${number(total)} more`;

/** Previous, next, and where the chosen marker comes. */
export function Stepper({ browser, commands }: Parts) {
  const marker = browser.current.value;
  return (
    <div class="marker-stepper">
      <IconButton command={commands.previous} />
      <IconButton command={commands.next} />
      <span class="marker-position clip" role="status">
        {marker ? position(marker) : "Step through the markers"}
      </span>
      {marker && commands.comment.enabled?.() && <IconButton command={commands.comment} />}
      {marker && <MenuButton label="More for this marker" items={() => moreFor(marker, { browser, commands })} />}
      {marker && <IconButton command={commands.deselect} />}
    </div>
  );
}

function moreFor({ shape, stamp }: FoundMarker, { browser, commands }: Parts): MenuItem[] {
  const target = { id: shape?.id, stamp };
  const may =
    (applies = false) =>
    () =>
      applies && browser.mayDecide.value;
  return [
    commands.link,
    { ...commands.waive, label: shape?.waived ? "Change the reason…" : commands.waive.label },
    {
      label: "Withdraw the waiver…",
      icon: ShieldOff,
      enabled: may(shape?.waived),
      run: () => void withdraw(browser, target, 1),
    },
    {
      label: "Mark as unvisited",
      icon: Undo2,
      enabled: may(shape?.visited),
      run: () => mark(browser, Decision.UNVISIT, target),
    },
  ];
}

function Byline({ browser, verb, note }: { browser: MarkerBrowser; verb: string; note: MarkerNote }) {
  const person = note.person && peopleOf(browser.bench).current(note.person);
  return (
    <p class="marker-byline">
      {person && <Avatar person={person} small />}
      <span>
        {person ? `${verb} by ${person.name}` : `${verb} in the marker file`}{" "}
        {person && <time class="muted">{fullTime(Number(note.unixMs) / 1000)}</time>}
      </span>
    </p>
  );
}

function Places({ browser, places }: { browser: MarkerBrowser; places: number }) {
  const choice = browser.choice.value;
  const which = choice?.tapped ? "One" : `Place ${number((Number(choice?.place ?? 0) % places) + 1)}`;
  return (
    <div class="marker-places">
      <span class="clip">
        {which} of {number(places)} {choice?.tapped && "places"}
      </span>
      <IconButton icon={ChevronLeft} command={{ label: "Previous place", run: () => browser.stepPlace(-1) }} />
      <IconButton icon={ChevronRight} command={{ label: "Next place", run: () => browser.stepPlace(1) }} />
    </div>
  );
}

/** All that is known of the chosen marker. */
export function Details({ browser, commands }: Parts) {
  const marker = browser.current.value;
  if (!marker) return null;
  const { rule, description, cell, facts, waiver, visit, places, whyNoPlace } = marker;
  return (
    <section class="marker-details scroll" aria-label="The chosen marker">
      <header>
        <h3>{shortened(rule)}</h3>
        {!waiver && browser.mayDecide.value && (
          <Button icon={ShieldCheck} onClick={commands.waive.run}>
            Waive…
          </Button>
        )}
      </header>
      {waiver && (
        <div class="marker-waiver">
          <Byline browser={browser} verb="Waived" note={waiver} />
          {waiver.reason && <p class="marker-prose">{waiver.reason}</p>}
        </div>
      )}
      {whyNoPlace && <p class="marker-problem">{whyNoPlace}</p>}
      {description && <p class="marker-prose muted">{description}</p>}
      {places > 1 && <Places browser={browser} places={places} />}
      <Facts
        rows={[
          ["Cell", cell],
          ...facts.map(({ name, value }) => [name.charAt(0).toUpperCase() + name.slice(1), value] as const),
        ]}
      />
      {visit && <Byline browser={browser} verb="Visited" note={visit} />}
    </section>
  );
}

/** Stands in for the panel while that is closed, as it mostly is on a phone. */
export function FloatingStepper({ browser, commands }: Parts) {
  const { panel } = browser.bench;
  const marker = browser.current.value;
  if (!marker || panel.value === PANEL_ID) return null;
  return (
    <div class="marker-float floating">
      <IconButton command={commands.previous} />
      <button type="button" class="marker-float-name" title="Show details" onClick={() => (panel.value = PANEL_ID)}>
        <span class="clip">{shortened(marker.rule)}</span>
        <span class="muted">{marker.shape?.waived ? "waived" : position(marker)}</span>
      </button>
      <IconButton command={commands.next} />
      <IconButton command={commands.deselect} />
    </div>
  );
}
