import type { Viewer } from "../viewer";
import { Button } from "../ui/buttons";
import { shortened } from "../format";
import { Actions, Card, EntryGate } from "../ui/gate_cards";
import { LoadingProgress } from "./status";

/** Fills the page until there is a layout to show. */
export function Gate({ viewer: { connection, loading, loadFailure } }: { viewer: Viewer }) {
  if (!connection) {
    return (
      <Card title="This browser has no WebGL 2">
        <p>diecast needs it to show the picture. Turn on graphics acceleration, or use another browser.</p>
      </Card>
    );
  }
  const { kind } = connection.state.value;
  if (loadFailure.value && ["online", "offline", "failed"].includes(kind)) {
    return (
      <Card title="The layout could not be opened">
        <p class="problem" role="alert">
          {loadFailure.value}
        </p>
        <Actions access={connection.access}>
          {kind === "failed" && (
            <Button kind="primary" onClick={() => connection.connect()}>
              Try again
            </Button>
          )}
        </Actions>
      </Card>
    );
  }
  if (!loading.value) return <EntryGate line={connection} />;
  return (
    <Card title={`Opening ${shortened(loading.value.name)}`}>
      <LoadingProgress loading={loading.value} />
      <Actions access={connection.access} />
    </Card>
  );
}
