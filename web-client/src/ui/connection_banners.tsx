import { CloudOff, LogIn, Sparkles } from "lucide-preact";
import { pageIsOutdated } from "../net/http";
import type { Line } from "../net/standing";
import { Banner } from "./banner";

/** Says why what is on the page is not being kept up to date. */
export function TroubleBanner({ line }: { line: Line }) {
  const state = line.state.value;
  if (state.kind === "signed-out") {
    return (
      <Banner icon={LogIn} tone="warning" action={{ label: "Sign in", run: line.access.signInAgain }}>
        <strong>You have been signed out.</strong> Sign in again to carry on from here.
      </Banner>
    );
  }
  if (state.kind !== "offline") return null;
  return (
    <Banner icon={CloudOff} tone="bad" action={{ label: "Try now", run: () => line.connect() }}>
      <strong>Offline.</strong> {state.reason || "Reconnecting by itself."}
    </Banner>
  );
}

/** The page still works, or the server would have made it reload. */
export function OutdatedBanner() {
  if (!pageIsOutdated.value) return null;
  return (
    <Banner icon={Sparkles} action={{ label: "Reload", run: () => location.reload() }}>
      The server has a new version of this page.
    </Banner>
  );
}
