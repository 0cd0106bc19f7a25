import { ExternalLink, TriangleAlert } from "lucide-preact";
import { useState } from "preact/hooks";
import { Sharing as Service, type MadeLink } from "../generated/sharing_pb";
import type { Calls } from "../net/calls";
import { layoutAddress } from "../net/location";
import { Button, CopyButton, shortened, Switch, TextField, useLatest } from "../ui/kit";
import { linkTo } from "../views/address";
import { captureView } from "../views/views";
import type { Workbench } from "../workbench";
import { TermList } from "./access_button";
import { addressToShare, isLoopback, roleName, scopeName } from "./terms";

const QUIET_MODULES = 4;

interface Props {
  readonly bench: Workbench;
  readonly made: MadeLink;
  /** The server's own. */
  readonly address: string;
  readonly onDone: () => void;
}

/** A link that has just been made, for the only time that it can be seen. */
export function NewLink({ bench, made: { link, code }, address, onDone }: Props) {
  const [atThisView, setAtThisView] = useState(false);
  if (!link?.terms) return null;
  const { access } = bench.viewer.connection;
  const here = new URL(".", location.href).href;
  const { hash } = new URL(linkTo(bench, { code }, atThisView ? captureView(bench) : undefined));
  const ending = access.inLibrary.value ? layoutAddress(access.named) + hash : hash;
  const url = new URL(ending, addressToShare(here, address)).href;
  return (
    <section class="share-form">
      <h3 class="clip">
        {roleName(link.terms.role)} link{link.label && ` for ${shortened(link.label)}`}
      </h3>
      <div class="share-made">
        <QrCode calls={bench.viewer.calls} text={url} />
        <TermList terms={link.terms} />
      </div>
      <div class="share-url">
        <TextField label="Link" value={url} readOnly autofocus onInput={() => undefined} />
        <CopyButton text={url} kind="primary" withLabel />
      </div>
      <p class="muted">
        Anybody who has this link{access.signIn.value && ", and signs in here,"} can enter. Copy it now: it cannot be
        shown again.
      </p>
      {/* A view names cells and layers, which may lie outside a scope. */}
      {!scopeName(link.terms) && <Switch label="Open at this view" checked={atThisView} onChange={setAtThisView} />}
      {isLoopback(url) && <LoopbackNote url={url} />}
      <div class="share-pair">
        <Button icon={ExternalLink} onClick={() => void open(new URL(ending, here), "_blank", "noopener")}>
          See as a guest
        </Button>
        <Button onClick={onDone}>Make another</Button>
      </div>
    </section>
  );
}

function LoopbackNote({ url }: { url: string }) {
  const { port, protocol } = new URL(url);
  const number = port || (protocol === "https:" ? 443 : 80);
  return (
    <div class="share-note" role="note">
      <TriangleAlert />
      <p>
        <strong>This address works on this machine only.</strong> For other machines, restart diecast with{" "}
        <code>--lan</code> and share from there. Guests who can log in here may instead forward the port, with{" "}
        <code>
          ssh -L {number}:localhost:{number}
        </code>
        .
      </p>
    </div>
  );
}

function QrCode({ calls, text }: { calls: Calls; text: string }) {
  const asked = useLatest(calls, (signal) => calls.call(Service.method.makeQrCode, { text }, { signal }), [text]);
  if (asked.failure.value) return <p class="share-qr muted">{asked.failure.value}</p>;
  const { side = 0, dark = [] } = asked.answer.value ?? {};
  const path = dark.map((on, index) => (on ? `M${index % side} ${Math.floor(index / side)}h1v1h-1z` : "")).join("");
  const size = side + 2 * QUIET_MODULES;
  // Black on white in either theme, since many scanners cannot read the reverse.
  return (
    <svg class="share-qr" role="img" aria-label="QR code of the link" viewBox={`0 0 ${size} ${size}`}>
      <rect width={size} height={size} fill="white" />
      <path d={path} fill="black" transform={`translate(${QUIET_MODULES} ${QUIET_MODULES})`} />
    </svg>
  );
}
