import { effect, type ReadonlySignal } from "@preact/signals";
import type { SignIn } from "./access";
import { request, SignedOut, withQuery } from "./http";
import { randomId } from "./random_id";

/** A proxy checks a socket only when it opens. The server keeps one for as long as the proxy lets these through. */
export class Lease {
  readonly id = randomId(16);
  private ended = false;
  private readonly stopTimer: () => void;

  constructor(
    private readonly layoutId: string,
    private readonly signIn: ReadonlySignal<SignIn | undefined>,
    /** The socket is of no more use. */
    private readonly onLost: (signedOut: boolean) => void,
  ) {
    this.stopTimer = effect(() => {
      const timer = signIn.value && setInterval(() => void this.renew(), signIn.value.renew_s * 1000);
      return () => clearInterval(timer);
    });
  }

  async renew(): Promise<void> {
    if (!this.signIn.peek()) return;
    try {
      const path = withQuery("api/lease", { layout: this.layoutId, lease: this.id });
      const { ok, status } = await request(path, [401, 403, 404], { method: "POST" });
      if (!ok && !this.ended) this.onLost(status !== 404);
    } catch (error) {
      // A lease outlasts several renewals that do not get through.
      if (error instanceof SignedOut && !this.ended) this.onLost(true);
    }
  }

  end(): void {
    this.ended = true;
    this.stopTimer();
  }
}
