import { Eye, MessageSquareText, Share2 } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { Role } from "../generated/diecast_pb";
import type { AccessTerms } from "../generated/sharing_pb";
import { layerNumber } from "../model/entries";
import { Banner, Button, PopoverButton, shortened } from "../ui/kit";
import type { Sharing } from "./sharing";
import { layersName, roleAllows, roleName, scopeName, summary } from "./terms";
import { fullTime } from "../format";

const MAX_LISTED_LAYERS = 4;

/** The owner's way to share, and for everybody else the sign of what their role or link allows. */
export function AccessButton({ sharing }: { sharing: Sharing }) {
  if (sharing.isOwner.value) {
    return (
      <Button kind="primary" class="share-button" icon={Share2} aria-label="Share" onClick={sharing.openDialog}>
        <span class="wide-only">Share</span>
      </Button>
    );
  }
  const terms = sharing.access.answer.value?.inUse;
  if (!terms || terms.role === Role.OWNER) return null;
  const face = [roleName(terms.role), scopeName(terms)].filter(Boolean).join(" · ");
  return (
    <PopoverButton
      label={`Your access: ${face}`}
      icon={terms.role === Role.VIEWER ? Eye : MessageSquareText}
      face={<span class="clip wide-only">{face}</span>}
      class="access-button"
      bodyClass="access-card"
    >
      {(close) => <AccessCard sharing={sharing} terms={terms} onSwitch={close} />}
    </PopoverButton>
  );
}

function AccessCard({ sharing, terms, onSwitch }: { sharing: Sharing; terms: AccessTerms; onSwitch: () => void }) {
  // Another tab may have opened a better link, and the owner may have renewed this one.
  useEffect(() => sharing.access.refresh(), []);
  // Without a link the server gives the most that there is, so a lesser role in the folder cannot be chosen.
  const all = sharing.access.answer.value?.others ?? [];
  const beats = (role: Role) => [terms, ...all].every((other) => other.role <= role || scopeName(other));
  const others = all.filter(({ linkId, role }) => linkId || beats(role));
  const switchTo = (linkId: string) => {
    onSwitch();
    sharing.switchTo(linkId);
  };
  return (
    <>
      <h2>You are a {roleName(terms.role).toLowerCase()}</h2>
      <p class="muted">
        {roleAllows(terms.role)}
        {!terms.linkId && " That is your role in this layout’s folder."}
      </p>
      <TermList terms={terms} />
      {others.length > 0 && <h3>This browser can also enter as</h3>}
      {others.map((other) => (
        <Button key={other.linkId} onClick={() => switchTo(other.linkId)}>
          <span class="clip">{summary(other)}</span>
        </Button>
      ))}
    </>
  );
}

export function TermList({ terms }: { terms: AccessTerms }) {
  const { linkId, scope, someLayers, oneRevision, expires } = terms;
  const few = scope?.layers.length && scope.layers.length <= MAX_LISTED_LAYERS;
  const layers = few ? scope.layers.map(layerNumber).join(", ") : scope?.layers.length ? layersName(terms) : "Some";
  const rows = {
    Cells: scope?.cell ? `${shortened(scope.cell)} and those below it` : "All",
    Layers: someLayers ? layers : "All",
    ...(someLayers && { "DRC markers": "None" }),
    ...(linkId && { Revisions: oneRevision ? "This one only" : "This and later ones", Until: fullTime(expires) }),
  };
  return (
    <dl class="share-terms">
      {Object.entries(rows).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** For an owner who has opened one of their own links. */
export function TrialBanner({ sharing }: { sharing: Sharing }) {
  const ownsToo = sharing.access.answer.value?.others.some(({ role }) => role === Role.OWNER);
  if (!ownsToo || sharing.isOwner.value) return null;
  return (
    <Banner icon={Eye} action={{ label: "Back to owner", run: () => sharing.switchTo("") }}>
      This tab shows what the link’s guests see.
    </Banner>
  );
}
