import { computed, effect, signal, untracked } from "@preact/signals";
import { Role } from "../generated/diecast_pb";
import { FreshnessSchema, Reloading, type Freshness } from "../generated/reload_pb";
import { SharedLink_State, Sharing as Service, type OwnAccess } from "../generated/sharing_pb";
import { counted, Latest } from "../ui/kit";
import type { Workbench } from "../workbench";

/** What the page knows of its own access, and of whether its picture is of the file as it is now. */
export class Sharing {
  readonly access: Latest<OwnAccess>;
  /** Absent while offline. */
  readonly freshness = signal<Freshness | undefined>(undefined);
  readonly isOwner = computed(() => this.bench.viewer.layout.value?.info.role === Role.OWNER);

  constructor(
    readonly bench: Workbench,
    readonly openDialog: () => void,
  ) {
    const { calls, connection } = bench.viewer;
    this.access = new Latest(calls, (signal) => calls.call(Service.method.describeAccess, {}, { signal }));
    calls.on(FreshnessSchema, (event) => (this.freshness.value = event));

    let revision: number | undefined;
    effect(() => {
      const online = calls.epoch.value !== 0;
      untracked(() => {
        const before = revision;
        revision = online ? bench.viewer.layout.value?.info.revision : undefined;
        if (online) calls.tell(Reloading.method.askFreshness, {});
        else this.freshness.value = undefined;
        if (online && before !== undefined && before !== revision && this.isOwner.value) this.tellOfOutdatedLinks();
      });
    });
    effect(() => {
      const why = connection.access.bypassed.value;
      if (why) bench.say(`${why} This browser’s earlier access is used instead.`);
    });
    effect(() => {
      const inUse = this.access.answer.value?.inUse;
      if (!inUse || !connection.access.linkId || connection.access.linkId === inUse.linkId) return;
      connection.access.linkId = "";
      bench.warn("This tab’s link no longer opens the layout. This browser’s other access is used instead.");
    });
  }

  get pinned(): boolean {
    return this.freshness.value?.pinned ?? false;
  }

  pin(pinned: boolean): void {
    this.bench.viewer.calls.call(Reloading.method.pinRevision, { pinned }).catch(this.bench.report);
  }

  /** Enters again through another link, or as the owner if `linkId` is empty. */
  switchTo(linkId: string): void {
    const { connection } = this.bench.viewer;
    connection.access.linkId = linkId;
    connection.connect();
  }

  private tellOfOutdatedLinks(): void {
    const { bench } = this;
    bench.viewer.calls.call(Service.method.listLinks, {}).then(({ links }) => {
      const outdated = links.filter(({ state }) => state === SharedLink_State.OUTDATED).length;
      // What could not be restored after the reload matters more.
      if (!outdated || bench.notice.value?.tone === "warning") return;
      const text = `The file changed. Its new revision is closed to ${counted(outdated, "link")}.`;
      bench.say(text, { label: "Renew…", run: this.openDialog });
    }, bench.report);
  }
}
