import { computed, effect, signal, untracked } from "@preact/signals";
import type { Person } from "../generated/person_pb";
import { Presence, RoomNewsSchema, type Member, type RoomNews } from "../generated/presence_pb";
import type { Access } from "../net/access";
import { CallFailed, type Calls } from "../net/calls";
import { browserStore } from "../storage";
import type { Workbench } from "../workbench";
import { oneForEach } from "../one_for_each";

export const MAX_NAME_LENGTH = 40;
const NAME_KEY = "name.1";

/** Who this is, and who else is in the room. */
export class People {
  /** Absent until the first connection. It stays while offline. */
  readonly me = signal<Member | undefined>(undefined);
  /** The `Calls.epoch` in which `me` came. Another user may have signed in since an earlier one. */
  readonly meEpoch = signal(0);
  /** Every connection, this one too, by seat. Empty while offline. */
  readonly members = signal<ReadonlyMap<number, Member>>(new Map());
  /** Every other connection, in order of arrival. */
  readonly others = computed(() =>
    [...this.members.value.values()].filter(({ seat }) => seat !== this.me.value?.seat).sort((a, b) => a.seat - b.seat),
  );
  /** Empty until one is chosen; the server then makes one up. */
  readonly chosenName = signal(browserStore.get(NAME_KEY) ?? "");
  /** The server has the user's name from a proxy, and takes no other. */
  readonly signedIn = computed(() => this.access.signIn.value !== undefined);
  readonly named = computed(() => this.signedIn.value || this.chosenName.value !== "");

  constructor(
    private readonly calls: Calls,
    private readonly access: Pick<Access, "signIn">,
  ) {
    calls.on(RoomNewsSchema, (news) => this.hear(news));
    effect(() => {
      if (calls.epoch.value) untracked(() => void this.join());
      else this.members.value = new Map();
    });
  }

  /** As they are known now if they are here, and else as given. */
  current(person: Person): Person {
    return [...this.members.value.values()].find((member) => member.person?.id === person.id)?.person ?? person;
  }

  /** Rejects with `CallFailed` if the server will not take the name. */
  async rename(name: string): Promise<void> {
    try {
      const epoch = this.calls.epoch.peek();
      this.me.value = await this.calls.call(Presence.method.introduce, { name });
      this.meEpoch.value = epoch;
    } catch (error) {
      if (!(error instanceof CallFailed && error.quiet)) throw error;
    }
    this.chosenName.value = name.trim();
    browserStore.set(NAME_KEY, name.trim());
  }

  private async join(): Promise<void> {
    await this.rename(this.chosenName.value).catch(() => this.rename(""));
  }

  private hear({ number, afresh, members, left }: RoomNews): void {
    if (number) this.calls.tell(Presence.method.confirm, { number });
    if (!afresh && !members.length && !left.length) return;
    const next = new Map(afresh ? [] : this.members.value);
    for (const seat of left) next.delete(seat);
    for (const member of members) next.set(member.seat, member);
    this.members.value = next;
  }
}

/** Call it before making an effect that writes on a new `Calls.epoch`: the server then has the name first. */
export const peopleOf = oneForEach(({ viewer }: Workbench) => new People(viewer.calls, viewer.connection.access));
