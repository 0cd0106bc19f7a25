import { useState } from "preact/hooks";
import { Failure_Kind } from "../generated/diecast_pb";
import { DecideMarkersRequest_Decision as Decision, Markers } from "../generated/markers_pb";
import { CallFailed } from "../net/calls";
import { askName } from "../presence/name_form";
import { messageOf } from "../format";
import { Button, confirm, counted, Labelled, shortened, TextField } from "../ui/kit";
import type { MarkerBrowser, Target } from "./browser";

const MAX_REASON_LENGTH = 1000;

/** The next waiver often has the same reason. */
let lastReason = "";

interface Subject extends Target {
  readonly rule: string;
  /** Absent for one marker. */
  readonly count?: number;
  readonly reason?: string;
}

function WaiverForm({ browser, subject }: { browser: MarkerBrowser; subject: Subject }) {
  const { dialog, viewer } = browser.bench;
  const [reason, setReason] = useState(subject.reason ?? lastReason);
  const [failure, setFailure] = useState("");
  const [saving, setSaving] = useState(false);
  /** Once a conflict over one marker has been read, the next try replaces that waiver. */
  const [newer, setNewer] = useState<Target["stamp"]>();

  const submit = async () => {
    if (saving || !reason.trim()) return;
    setSaving(true);
    try {
      const count = await browser.decide(Decision.WAIVE, { id: subject.id, stamp: newer ?? subject.stamp }, reason);
      lastReason = reason;
      dialog.value = undefined;
      if (subject.count) browser.bench.say(`${counted(count, "marker")} waived.`);
    } catch (error) {
      if (error instanceof CallFailed && error.kind === Failure_Kind.CONFLICT && !subject.count) {
        const now = await viewer.calls.call(Markers.method.find, { from: subject.id }).catch(() => undefined);
        setNewer(now?.stamp);
      }
      setFailure(messageOf(error));
      setSaving(false);
    }
  };
  return (
    <>
      <p class="muted marker-prose">
        {subject.count ? counted(subject.count, "marker") : "One marker"} of {shortened(subject.rule)}. Everybody sees
        the waiver with your name, also in later runs for as long as a marker is unchanged.
      </p>
      <Labelled label="Reason">
        <TextField
          label="Reason"
          value={reason}
          onInput={setReason}
          onEnter={() => void submit()}
          onFocus={({ currentTarget }) => currentTarget instanceof HTMLTextAreaElement && currentTarget.select()}
          maxLength={MAX_REASON_LENGTH}
          placeholder="Why is this acceptable?"
          multiline
          autofocus
        />
      </Labelled>
      {failure && (
        <p class="marker-problem" role="alert">
          {failure}
        </p>
      )}
      <div class="dialog-actions">
        <Button onClick={() => (dialog.value = undefined)}>Cancel</Button>
        <Button kind="primary" disabled={saving || !reason.trim()} onClick={() => void submit()}>
          {newer ? "Replace theirs" : "Waive"}
        </Button>
      </div>
    </>
  );
}

/** Asks why. The dialog keeps the text until the server has stored it. */
export async function waive(browser: MarkerBrowser, subject: Subject): Promise<void> {
  await askName(browser.bench);
  const title = subject.count ? `Waive ${counted(subject.count, "marker")}` : "Waive this marker";
  browser.bench.dialog.value = { title, Body: () => <WaiverForm browser={browser} subject={subject} /> };
}

export function waiveCurrent(browser: MarkerBrowser): void {
  const { shape, stamp, rule = "", waiver } = browser.current.value ?? {};
  if (shape) void waive(browser, { id: shape.id, stamp, rule, reason: waiver?.reason });
}

export function mark(browser: MarkerBrowser, decision: Decision, target: Target): void {
  browser.decide(decision, target).catch((error: unknown) => browser.bench.warn(messageOf(error)));
}

export async function withdraw(browser: MarkerBrowser, target: Target, count: number): Promise<void> {
  const words = {
    title: count === 1 ? "Withdraw this waiver?" : `Withdraw ${counted(count, "waiver")}?`,
    text: "The name and the reason are lost, for everybody.",
    action: "Withdraw",
  };
  if (await confirm(browser.bench, words)) mark(browser, Decision.UNWAIVE, target);
}
