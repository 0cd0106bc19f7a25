import { batch, computed, effect, signal, untracked } from "@preact/signals";
import type { Person } from "../generated/person_pb";
import { Presence, RoomNewsSchema, type Guidance, type Member, type RoomNews } from "../generated/presence_pb";
import type { Calls } from "../net/calls";
import type { People } from "./people";

/** Whom this page follows. It outlasts connections, its own and the leader's. */
export class Following {
  /** Who was chosen last. They stay after breaking away, so that one tap can return. */
  readonly chosen = signal<{ readonly seat: number; readonly person: Person } | undefined>(undefined);
  readonly active = signal(false);
  /** Not `active`, but only until the user has finished drawing or writing. */
  readonly paused = signal(false);
  /** The chosen one's connection, or their next after losing it. */
  readonly target = computed(() => {
    const chosen = this.chosen.value;
    const theirs = this.people.others.value.filter(({ person }) => person?.id === chosen?.person.id);
    return theirs.find(({ seat }) => seat === chosen?.seat) ?? theirs.findLast(({ away }) => !away);
  });
  /** The head of the chain of following, whose view is shown. */
  readonly leader = computed(() =>
    this.active.value ? this.people.members.value.get(this.guidance.value?.leader ?? 0) : undefined,
  );
  readonly lead = computed(() => this.leader.value && this.guidance.value?.lead);
  /** Those who see this page's view, directly or through others. */
  readonly followers = computed(() => {
    const me = this.people.me.value?.seat;
    return this.people.others.value.filter((member) => member.follows && this.headOf(member) === me);
  });

  private readonly guidance = signal<Guidance | undefined>(undefined);
  private requests = 0;

  constructor(
    private readonly calls: Calls,
    private readonly people: People,
    private readonly onSummoned: (by: Member) => void,
  ) {
    calls.on(RoomNewsSchema, (news) => this.hear(news));
    const wanted = computed(() => (this.active.value ? (this.target.value?.seat ?? 0) : 0));
    let asked = 0;
    effect(() => {
      if (!calls.epoch.value) {
        asked = 0;
        this.guidance.value = undefined;
      } else if (wanted.value !== asked) {
        asked = wanted.value;
        untracked(() => void this.request(asked));
      }
    });
  }

  start({ seat, person }: Member): void {
    batch(() => {
      this.chosen.value = person && { seat, person };
      this.resume();
    });
  }

  breakAway({ briefly = false } = {}): void {
    batch(() => {
      this.active.value = false;
      this.paused.value = briefly;
    });
  }

  resume(): void {
    batch(() => {
      this.active.value = this.chosen.value !== undefined;
      this.paused.value = false;
    });
  }

  stop(): void {
    batch(() => {
      this.breakAway();
      this.chosen.value = undefined;
    });
  }

  isOn({ seat }: Member): boolean {
    return this.active.value && this.target.value?.seat === seat;
  }

  private async request(seat: number): Promise<void> {
    ++this.requests;
    // It fails if they have just left or the connection has, and the list of members then says so.
    await this.calls.call(Presence.method.follow, { seat }).catch(() => undefined);
    --this.requests;
  }

  private hear({ guidance, summoner }: RoomNews): void {
    const wasLed = this.guidance.value?.leader;
    if (guidance) this.guidance.value = guidance;
    // The one that this page followed now follows it.
    if (wasLed && guidance?.leader === 0 && !this.requests && this.active.value && this.target.value) this.stop();
    const presenter = this.people.members.value.get(summoner);
    if (!presenter || this.isOn(presenter)) return;
    this.start(presenter);
    this.onSummoned(presenter);
  }

  private headOf(member: Member): number {
    const next = this.people.members.value.get(member.follows);
    return next ? this.headOf(next) : member.seat;
  }
}
