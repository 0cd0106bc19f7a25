import { computed, effect, untracked } from "@preact/signals";
import { Eye, Presentation, Spotlight } from "lucide-preact";
import { minimapViews } from "../canvas/minimap_views";
import { Role } from "../generated/diecast_pb";
import { Presence } from "../generated/presence_pb";
import type { Command, Workbench } from "../workbench";
import { paintCursors } from "./cursor_painting";
import { Cursors, LASER_TOOL } from "./cursors";
import { FollowBanner, FollowFrame } from "./follow_frame";
import { Following } from "./following";
import { guideFollowers, mirrorLeader } from "./mirroring";
import { askName, editName } from "./name_form";
import { colourOf } from "./looks";
import { peopleOf, type People } from "./people";
import { PeopleBar } from "./people_bar";
import "./presence.css";
import { boxOf, Sights } from "./sights";

export function addPresence(bench: Workbench): void {
  const { calls, layout } = bench.viewer;
  const people = peopleOf(bench);
  const sights = new Sights(calls);
  const cursors = new Cursors(bench, people);
  const following = new Following(calls, people, ({ person }) => bench.say(`${person?.name} is presenting.`));
  mirrorLeader(bench, following, sights);
  guideFollowers(bench, following);
  showOnMinimap(people, sights);
  offerToJoin(bench, people, following);
  suggestName(bench, people);

  const mayPresent = computed(() => (layout.value?.info.role ?? Role.VIEWER) >= Role.REVIEWER);
  const present = async () => {
    await askName(bench);
    following.stop();
    await calls.call(Presence.method.summon, {});
    bench.say("Everybody who can see this view now follows you.");
  };
  const summon: Command = {
    label: "Summon everybody",
    group: "Together",
    keys: ["P"],
    icon: Presentation,
    enabled: () => mayPresent.value && people.others.value.length > 0,
    run: () => void present().catch(bench.report),
  };
  const likeliest = () => following.target.value ?? mostFollowed(people)?.member;
  bench.commands.push(summon, {
    label: "Follow, or stop following",
    group: "Together",
    keys: ["F"],
    icon: Eye,
    enabled: () => following.active.value || likeliest() !== undefined,
    checked: () => following.active.value,
    run: () => {
      const member = likeliest();
      if (following.active.value) following.breakAway();
      else if (member) following.start(member);
    },
  });

  const nothing = () => undefined;
  bench.tools.push({
    id: LASER_TOOL,
    label: "Laser pointer",
    icon: Spotlight,
    keys: ["x"],
    inSpace: "drags",
    available: () => mayPresent.value && (people.others.value.length > 0 || bench.tool.value === LASER_TOOL),
    Options: () => <span class="hint">Everybody on this cell sees where you point.</span>,
    // The laser goes wherever the pointer does. A finger cannot hover, so it must not pan instead.
    drag: ({ kind }) => (kind === "mouse" ? undefined : { move: nothing, end: nothing, cancel: nothing }),
  });
  bench.overlays.push({
    order: 90,
    transient: true,
    inSpace: true,
    paint: (painting) => paintCursors(painting, cursors, people),
  });
  bench.stageItems.push(() => <FollowFrame following={following} />);
  bench.banners.push(() => <FollowBanner following={following} online={people.members.value.size > 0} />);
  bench.topBarItems.push(() => (
    <PeopleBar people={people} following={following} summon={summon} onRename={() => void editName(bench)} />
  ));
}

function mostFollowed(people: People) {
  const others = people.others.value;
  return others
    .filter(({ follows }) => !follows)
    .map((member) => ({ member, followers: others.filter(({ follows }) => follows === member.seat).length }))
    .sort((a, b) => b.followers - a.followers)[0];
}

/** One who comes late has missed the summons. */
function offerToJoin(bench: Workbench, people: People, following: Following): void {
  let arrived = false;
  effect(() => {
    if (arrived || !people.me.value || !people.members.value.size) return;
    arrived = true;
    const { member, followers } = mostFollowed(people) ?? {};
    if (!member || !followers) return;
    const action = { label: "Follow", run: () => following.start(member) };
    untracked(() => bench.say(`${member.person?.name} is presenting.`, action));
  });
}

function showOnMinimap(people: People, sights: Sights): void {
  effect(() => {
    minimapViews.value = people.others.value.flatMap(({ seat, person, follows, away }) => {
      const sight = sights.bySeat.value.get(seat);
      return sight && !follows && !away ? [{ boxDbu: boxOf(sight), color: colourOf(person) }] : [];
    });
  });
}

/** Once, when a name first matters. */
function suggestName(bench: Workbench, people: People): void {
  const action = { label: "Choose a name", run: () => void editName(bench) };
  let suggested = false;
  effect(() => {
    const me = people.me.value?.person;
    if (people.named.value && bench.notice.value?.action === action) bench.notice.value = undefined;
    if (suggested || people.named.value || bench.notice.value || !me) return;
    suggested = people.others.value.some(({ person }) => person?.id !== me.id);
    if (suggested) untracked(() => bench.say(`Others here see you as ${me.name}.`, action));
  });
}
