import { useSignal } from "@preact/signals";
import { Button, TextField } from "../ui/kit";
import type { Workbench } from "../workbench";
import { MAX_NAME_LENGTH, peopleOf, type People } from "./people";

function NameForm({ people, onSaved }: { people: People; onSaved: () => void }) {
  const draft = useSignal(people.chosenName.value);
  const problem = useSignal("");
  const save = (event: Event) => {
    event.preventDefault();
    people.rename(draft.value).then(onSaved, (error: unknown) => (problem.value = (error as Error).message));
  };
  return (
    <form class="name-form" onSubmit={save}>
      <TextField
        label="Your name"
        placeholder="Your name"
        autofocus
        maxLength={MAX_NAME_LENGTH}
        value={draft.value}
        onInput={(text) => (draft.value = text)}
      />
      <Button type="submit" kind="primary">
        Save
      </Button>
      {problem.value ? (
        <p role="alert">{problem.value}</p>
      ) : (
        <p class="muted">It goes with your cursor, comments and waivers. This browser remembers it.</p>
      )}
    </form>
  );
}

/** Resolves however the dialog is closed. Saving puts back any dialog that was open. */
export function editName(bench: Workbench): Promise<void> {
  const before = bench.dialog.value;
  const dialog = {
    title: "What should others call you?",
    Body: () => <NameForm people={peopleOf(bench)} onSaved={() => (bench.dialog.value = before)} />,
  };
  bench.dialog.value = dialog;
  return new Promise((resolve) => {
    const stop = bench.dialog.subscribe((open) => {
      if (open === dialog) return;
      stop();
      resolve();
    });
  });
}

const asked = new WeakSet<People>();

/** Await this before sending something that will bear a name. It asks only if none is chosen, once for each visit. */
export async function askName(bench: Workbench): Promise<void> {
  const people = peopleOf(bench);
  if (people.named.value || asked.has(people)) return;
  asked.add(people);
  await editName(bench);
}
