import type { Viewer } from "../viewer";
import { Button } from "../ui/buttons";
import { shortened } from "../format";
import { Actions, Card, EntryGate, hasWaited } from "../ui/gate_cards";
import { LoadingProgress } from "./status";

/** Fills the page until there is a layout to show. */
export function Gate({ viewer: { connection, loading, loadFailure } }: { viewer: Viewer }) {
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
  if (!hasWaited.value) return null;
  return (
    <Card title={`Opening ${shortened(loading.value.name)}`}>
      <LoadingProgress loading={loading.value} />
      <Actions access={connection.access} />
    </Card>
  );
}
