// What fills a page until it has something to show.

import { signal } from "@preact/signals";
import { ArrowLeft } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { libraryAddress } from "../net/visits";
import type { Access } from "../net/access";
import { findCode, pastedLink } from "../net/location";
import type { Line } from "../net/standing";
import { Button } from "./buttons";
import { shortened } from "../format";
import logo from "./logo.svg";

/** Most pages are there before anybody could read that they are coming, and painting that would delay them. */
export const hasWaited = signal(false);
setTimeout(() => (hasWaited.value = true), 300);

export function Card({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="gate">
      <section>
        <div class="brand">
          <img class="logo" src={logo} alt="" />
          diecast
        </div>
        <h1>{title}</h1>
        {children}
      </section>
    </div>
  );
}

/** A card's buttons, and on a layout's page the way back to its library. */
export function Actions({ access, children }: { access: Access; children?: ComponentChildren }) {
  return (
    <div class="gate-actions">
      {children}
      {access.named && access.inLibrary.value && (
        <a href={libraryAddress()}>
          <ArrowLeft /> Back to the library
        </a>
      )}
    </div>
  );
}

/** Why the page has not been let in. */
export function EntryGate({ line }: { line: Line }) {
  const { access } = line;
  const state = line.state.value;
  if (state.kind === "signed-out") {
    return (
      <Card title="You have been signed out">
        <p>Sign in again to carry on from here.</p>
        <div class="gate-actions">
          <Button kind="primary" onClick={access.signInAgain}>
            Sign in
          </Button>
        </div>
      </Card>
    );
  }
  if (state.kind === "offline") {
    return (
      <Card title="Not connected">
        <p role="alert">{state.reason || "The server does not answer."} This page keeps trying.</p>
        <Actions access={access} />
      </Card>
    );
  }
  if (state.kind !== "locked") return hasWaited.value ? <Card title="Connecting" /> : null;
  if (state.why === "gone") {
    return (
      <Card title="This layout is not here">
        <p role="alert">
          It has been moved or deleted, or you have no access to it. If that changes, it opens by itself.
        </p>
        <Actions access={access} />
      </Card>
    );
  }
  if (access.signIn.value?.user === "") {
    return (
      <Card title="Not signed in">
        <p role="alert">This server knows its users through a sign-in page. Open it at the address that has one.</p>
      </Card>
    );
  }
  return <LinkForm line={line} reason={state.reason} waits={state.why === "closed"} />;
}

/** `waits`: for the owner to renew a link. */
export function LinkForm({ line, reason, waits = false }: { line: Line; reason: string; waits?: boolean }) {
  const [text, setText] = useState("");
  const [mistake, setMistake] = useState("");
  const submit = (event: Event) => {
    event.preventDefault();
    const code = findCode(text);
    setMistake(code === undefined ? "That has no code in it. A link ends in #code= and 32 letters and digits." : "");
    if (code === undefined) return;
    setText("");
    const link = pastedLink(text);
    link?.open(code);
    if (!link?.elsewhere) line.connect(code);
  };
  const signIn = line.access.signIn.value;
  return (
    <Card title={waits ? "Waiting for the owner" : signIn ? "Nothing is open to you yet" : "Paste your link"}>
      {waits ? (
        <p role="status">{reason} This page then opens by itself. Or paste a new link.</p>
      ) : signIn ? (
        <p>
          You are signed in as <strong>{shortened(signIn.user)}</strong>. Ask whoever runs this server for a role, or
          paste a link that has been shared with you.
        </p>
      ) : (
        <p>
          The layout’s owner can share one with you. If that is you: the server printed one when it started, and{" "}
          <code>diecast link</code> prints another.
        </p>
      )}
      <form onSubmit={submit}>
        <input
          class="field"
          aria-label="Link"
          placeholder={`${new URL(".", location.href).href}#code=…`}
          inputMode="url"
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          autofocus
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
        />
        <button class="button primary">Open</button>
      </form>
      <p class="problem" role="alert">
        {mistake || (waits ? "" : reason)}
      </p>
      {signIn && <Actions access={line.access}>{signIn.sign_out && <a href={signIn.sign_out}>Sign out</a>}</Actions>}
    </Card>
  );
}
