import { X } from "lucide-preact";
import type { Member } from "../generated/presence_pb";
import { Banner, IconButton } from "../ui/kit";
import { Avatar } from "./avatar";
import type { Following } from "./following";
import { colourOf } from "./looks";

/** A border round the canvas, in the colour of the one whose view it shows. */
export function FollowFrame({ following }: { following: Following }) {
  const leader = following.leader.value;
  if (!leader) return null;
  return <div class={`follow-frame ${leader.topCell ? "" : "waiting"}`} style={{ color: colourOf(leader.person) }} />;
}

function describe(name: string, target: Member, leader: Member | undefined): string {
  const leaderName = leader?.person?.name ?? name;
  if (leader && !leader.topCell)
    return `${leaderName} is outside what you can see. You will join them when they return.`;
  const chain = leader && leader.seat !== target.seat ? `, who follows ${leaderName}` : "";
  return `Following ${name}${chain}${leader?.away ? " (away)" : ""}`;
}

export function FollowBanner({ following, online }: { following: Following; online: boolean }) {
  const chosen = following.chosen.value;
  const target = following.target.value;
  const active = following.active.value;
  if (!chosen || !online || !(active || target)) return null;
  const person = target?.person ?? chosen.person;
  const stop = () => following.stop();
  const text = !target
    ? `${person.name} has left. You will follow them if they return.`
    : active
      ? describe(person.name, target, following.leader.value)
      : following.paused.value
        ? `You rejoin ${person.name} when you have finished`
        : `You have left ${person.name}’s view`;
  return (
    <Banner
      class="follow-banner"
      action={active ? { label: "Stop", run: stop } : { label: "Return", run: () => following.resume() }}
      trailing={!active && <IconButton icon={X} command={{ label: "Stay here", run: stop }} />}
    >
      <Avatar person={person} small />
      <span>{text}</span>
    </Banner>
  );
}
