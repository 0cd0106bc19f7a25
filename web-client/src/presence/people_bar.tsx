import { Eye, Presentation, Users } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { Role } from "../generated/diecast_pb";
import type { Member } from "../generated/presence_pb";
import { Button, PopoverButton, shortened } from "../ui/kit";
import type { Command } from "../workbench";
import { Avatar } from "./avatar";
import type { Following } from "./following";
import { colourOf } from "./looks";
import { type People } from "./people";

const MAX_AVATARS = 4;
const ROLE_NAMES = {
  [Role.UNSPECIFIED]: "",
  [Role.VIEWER]: "Viewer",
  [Role.REVIEWER]: "Reviewer",
  [Role.OWNER]: "Owner",
};

interface Props {
  readonly people: People;
  readonly following: Following;
  readonly summon: Command;
  readonly onRename: () => void;
}

const toggle = (following: Following, member: Member) =>
  following.isOn(member) ? following.stop() : following.start(member);

/** The top bar's avatars, and the list of everybody behind them. */
export function PeopleBar(props: Props) {
  const { people, following } = props;
  const me = people.me.value;
  if (!me) return null;
  const others = people.others.value;
  const followers = following.followers.value.length;
  const followed = others.filter((member) => following.isOn(member));
  const first = others.slice(0, MAX_AVATARS);
  const shown = followed.every((member) => first.includes(member)) ? first : [...first.slice(0, -1), ...followed];
  return (
    <div class="people-bar" role="group" aria-label="People here">
      {shown.map((member) => (
        <button
          key={member.seat}
          type="button"
          class={`people-face wide-only ${member.away ? "away" : ""}`}
          style={{ color: colourOf(member.person) }}
          title={`Follow ${member.person?.name}`}
          aria-label={`Follow ${member.person?.name}`}
          aria-pressed={following.isOn(member)}
          onClick={() => toggle(following, member)}
        >
          <Avatar person={member.person} />
        </button>
      ))}
      <PopoverButton
        label="People"
        class="people-button"
        bodyClass="people-list"
        icon={followers ? Eye : others.length ? Users : undefined}
        face={
          others.length ? (
            <span class="number">
              {followers || others.length + 1}
              {followers > 0 && <span class="wide-only"> following you</span>}
            </span>
          ) : (
            <Avatar person={me.person} />
          )
        }
      >
        {(close) => <PeopleList {...props} me={me} onDone={close} />}
      </PopoverButton>
    </div>
  );
}

function PeopleList({ people, following, summon, onRename, me, onDone }: Props & { me: Member; onDone: () => void }) {
  const others = people.others.value;
  const doing = (member: Member) => {
    if (member.away) return "away";
    if (member.follows === me.seat) return "following you";
    if (member.follows) return `following ${people.members.value.get(member.follows)?.person?.name}`;
    return member.topCell ? `in ${shortened(member.topCell)}` : "outside what you can see";
  };
  const andClose = (run: () => void) => () => {
    onDone();
    run();
  };
  return (
    <>
      <ul>
        <PersonRow member={me} detail={`You, ${ROLE_NAMES[me.role].toLowerCase()}`}>
          {!people.signedIn.value && <Button onClick={andClose(onRename)}>Rename</Button>}
        </PersonRow>
        {others.map((member) => (
          <PersonRow
            key={member.seat}
            member={member}
            detail={`${member.person?.id === me.person?.id ? "Your other tab" : ROLE_NAMES[member.role]}, ${doing(member)}`}
          >
            <Button
              aria-label={`${following.isOn(member) ? "Stop following" : "Start following"} ${member.person?.name}`}
              onClick={andClose(() => toggle(following, member))}
            >
              {following.isOn(member) ? "Stop" : "Follow"}
            </Button>
          </PersonRow>
        ))}
      </ul>
      {!others.length && <p class="muted">Nobody else is here.</p>}
      {summon.enabled?.() && (
        <Button kind="primary" icon={Presentation} onClick={andClose(summon.run)}>
          {summon.label}
        </Button>
      )}
    </>
  );
}

function PersonRow({ member, detail, children }: { member: Member; detail: string; children: ComponentChildren }) {
  return (
    <li>
      <Avatar person={member.person} />
      <div>
        <div class="clip">{member.person?.name}</div>
        <div class="clip muted">{detail}</div>
      </div>
      {children}
    </li>
  );
}
