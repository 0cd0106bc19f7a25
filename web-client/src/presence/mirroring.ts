// Keeps a follower's page like the leader's, and tells the server what a leader's is like.

import { create, equals } from "@bufbuild/protobuf";
import { computed, effect, untracked } from "@preact/signals";
import { LeadSchema, Presence, type Lead } from "../generated/presence_pb";
import { ViewSchema, type View } from "../generated/view_pb";
import { captureView, restoreView } from "../views/views";
import type { Workbench } from "../workbench";
import type { Following } from "./following";
import { fittedTo, poseIn, type Sights } from "./sights";
import { throttled } from "./throttled";

/** A moving camera that stays put this long is resting, as under a still finger. */
const REST_MS = 200;
const LEAD_PERIOD_MS = 30;

export function mirrorLeader(bench: Workbench, following: Following, sights: Sights): void {
  const { viewer } = bench;
  const { rig, size } = viewer.viewport;
  const topCell = computed(() => viewer.layout.value?.top?.name);
  const sight = computed(() => {
    const leader = following.leader.value;
    return leader && leader.topCell === topCell.value ? sights.bySeat.value.get(leader.seat) : undefined;
  });
  const holdsStill = holdForHandiwork(bench, following);
  const showSight = (moving: boolean) => {
    const seen = sight.peek();
    if (!seen) return;
    const plan = fittedTo(seen, size.peek());
    rig.follow(plan, moving, poseIn(seen, plan, size.peek()));
  };
  effect(() => {
    viewer.steered = sight.value !== undefined;
    void size.value;
    if (!sight.value || holdsStill()) return;
    const { moving } = sight.value;
    untracked(() => showSight(moving));
    const timer = moving ? setTimeout(() => showSight(false), REST_MS) : undefined;
    return () => clearTimeout(timer);
  });
  const led = computed(() => sight.value !== undefined);
  // Or the camera would count as moving for ever, and the picture never sharpen.
  effect(() => (led.value ? () => rig.follow(rig.destination, false, rig.destinationPose) : undefined));

  let restored: View | undefined;
  let queue = Promise.resolve();
  const restore = async () => {
    const view = following.lead.peek()?.view;
    if (view && !(restored && equals(ViewSchema, restored, view))) {
      await restoreView(bench, view, { camera: false });
      showSight(false);
    }
    restored = view;
  };
  effect(() => {
    const lead = following.lead.value;
    if (lead && holdsStill()) return;
    untracked(() => {
      for (const { id, mirror } of bench.mirrored) mirrorSafely(mirror, lead?.mirrored[id]);
    });
    if (!lead) restored = undefined;
    else queue = queue.then(restore).catch(bench.report);
  });

  rig.onSteer(() => following.breakAway());
}

/** Returns what to ask before taking a leader's change. If the user is drawing or writing, following then pauses. */
function holdForHandiwork({ handiwork }: Workbench, following: Following): () => boolean {
  const busy = computed(() => handiwork.some((isGoingOn) => isGoingOn()));
  let guarding = false;
  effect(() => {
    guarding = busy.value && following.active.peek();
    if (!busy.value && following.paused.peek()) untracked(() => following.resume());
  });
  return () => {
    if (!guarding) return false;
    guarding = false; // One who returns meanwhile means it.
    following.breakAway({ briefly: true });
    return true;
  };
}

/** A leader's state that cannot be read is as good as none. */
function mirrorSafely(mirror: (state: Uint8Array | undefined) => void, state: Uint8Array | undefined): void {
  try {
    mirror(state);
  } catch {
    mirror(undefined);
  }
}

export function guideFollowers(bench: Workbench, following: Following): void {
  const { calls } = bench.viewer;
  const followed = computed(() => following.followers.value.length > 0);
  const nothing = create(LeadSchema);
  let sent = { epoch: 0, lead: nothing };
  const send = throttled(LEAD_PERIOD_MS, (lead: Lead) => {
    const epoch = calls.epoch.peek();
    if (equals(LeadSchema, lead, epoch === sent.epoch ? sent.lead : nothing)) return;
    sent = { epoch, lead };
    calls.call(Presence.method.guide, lead).catch(bench.report);
  });
  effect(() => {
    if (!calls.epoch.value) return;
    if (!followed.value) {
      send(nothing);
      return;
    }
    const view = { ...captureView(bench), box: undefined, orientation: 0, space: undefined };
    send(
      create(LeadSchema, { view, mirrored: Object.fromEntries(bench.mirrored.map(({ id, own }) => [id, own.value])) }),
    );
  });
}
