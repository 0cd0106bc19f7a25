import { TriangleAlert } from "lucide-preact";
import type { Loading } from "../generated/diecast_pb";
import type { Viewer } from "../viewer";
import { Banner } from "../ui/banner";
import { TroubleBanner } from "../ui/connection_banners";

const STATES = { sharp: "Sharp", coarse: "Not yet sharp", offline: "Offline" };

/** Says whether the picture can be trusted to the pixel. */
export function Status({ viewer }: { viewer: Viewer }) {
  const online = viewer.connection.state.value.kind === "online";
  const state = !online ? "offline" : viewer.sharp.value ? "sharp" : "coarse";
  return (
    <div class="status floating" data-state={state}>
      {STATES[state]}
    </div>
  );
}

/** Explains why an open layout is not being redrawn. */
export function ConnectionBanner({ viewer }: { viewer: Viewer }) {
  const { connection } = viewer;
  const loading = viewer.loading.value;
  const failure = viewer.loadFailure.value;
  if (failure) {
    const again =
      connection.state.value.kind === "failed" ? { label: "Try again", run: () => connection.connect() } : undefined;
    return (
      <Banner icon={TriangleAlert} tone="bad" action={again}>
        <strong>The layout could not be opened again.</strong> This picture is out of date. {failure}
      </Banner>
    );
  }
  if (!loading) return <TroubleBanner line={connection} />;
  return (
    <Banner>
      <LoadingProgress loading={loading} />
    </Banner>
  );
}

export function LoadingProgress({ loading: { stage, fraction } }: { loading: Loading }) {
  return (
    <label class="progress">
      <span>{stage}</span>
      <span class="number">{Math.floor(fraction * 100)}%</span>
      <progress value={fraction} />
    </label>
  );
}
