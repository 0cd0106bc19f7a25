import { useState } from "preact/hooks";
import { Role } from "../generated/diecast_pb";
import {
  SharedLink_State as State,
  Sharing as Service,
  type LinkList as List,
  type LinkList_Visitor as Visitor,
  type SharedLink,
} from "../generated/sharing_pb";
import { hexOf } from "../model/theme";
import { messageOf } from "../format";
import { Button, shortened, Switch, type Latest } from "../ui/kit";
import type { Sharing } from "./sharing";
import { roleName, spanName, summary } from "./terms";

const ENDINGS: Partial<Record<State, string>> = {
  [State.OUTDATED]: "For an earlier revision",
  [State.EXPIRED]: "Expired",
};

interface Props {
  readonly sharing: Sharing;
  readonly list: Latest<List>;
}

/** Who can get in, and who is in. */
export function LinkList({ sharing, list }: Props) {
  const { links = [], visitors = [], signIn } = list.answer.value ?? {};
  const through = (linkId: string) => visitors.filter((visitor) => visitor.linkId === linkId);
  const kept = links.filter(({ state }) => state !== State.REVOKED);
  return (
    <section class="share-list">
      <h3>Who has access</h3>
      <ul>
        <li>
          <div class="share-link-text">
            <strong>{signIn ? "Those with a role in this folder" : "Owners"}</strong>
            <span class="muted">
              {signIn ? "They sign in, and need no link" : "Those who opened a link that the server printed"}
            </span>
          </div>
          <Visitors visitors={through("")} />
        </li>
        {kept.map((link) => {
          const id = link.terms?.linkId ?? "";
          return <LinkRow key={id} sharing={sharing} list={list} link={link} visitors={through(id)} />;
        })}
      </ul>
      {list.failure.value && <p class="share-problem">{list.failure.value}</p>}
      <div class="share-pin">
        <Switch label="Pin this revision" checked={sharing.pinned} onChange={(on) => sharing.pin(on)} />
        <p class="muted">
          Unless it is pinned, a changed file is loaded at once, and links for this revision close until you renew them.
        </p>
      </div>
    </section>
  );
}

function LinkRow({ sharing, list, link, visitors }: Props & { link: SharedLink; visitors: Visitor[] }) {
  const [revoking, setRevoking] = useState(false);
  const [problem, setProblem] = useState("");
  const { calls, layout } = sharing.bench.viewer;
  const { terms, label, state } = link;
  if (!terms) return null;
  const { linkId } = terms;
  const act = (change: Promise<List>) =>
    void change.then(
      () => {
        setProblem("");
        list.refresh();
      },
      (error: unknown) => setProblem(messageOf(error)),
    );
  const renew = () => act(calls.call(Service.method.renewLink, { linkId, revision: layout.value?.info.revision }));
  const ending = ENDINGS[state];
  return (
    <li>
      <div class="share-link-text">
        <strong class="clip">{shortened(label) || `Link ${linkId}`}</strong>
        <span class="muted">{summary(terms)}</span>
        <span class={ending ? "share-ended" : "muted"}>
          {ending ?? `${spanName(terms.expires - Date.now() / 1000)} left`}
        </span>
      </div>
      {revoking ? (
        <>
          <Button kind="quiet" onClick={() => setRevoking(false)}>
            Keep
          </Button>
          <Button kind="danger" onClick={() => act(calls.call(Service.method.revokeLink, { linkId }))}>
            Revoke now
          </Button>
        </>
      ) : (
        <>
          {ending ? <Button onClick={renew}>Renew</Button> : null}
          <Button kind="quiet" onClick={() => setRevoking(true)}>
            Revoke
          </Button>
        </>
      )}
      <Visitors visitors={visitors} />
      {problem && (
        <p class="share-problem" role="alert">
          {problem}
        </p>
      )}
    </li>
  );
}

function Visitors({ visitors }: { visitors: Visitor[] }) {
  if (!visitors.length) return null;
  return (
    <ul class="share-visitors" aria-label="Connected now">
      {visitors.map(({ seat, name, colour, you, linkId, role, user }) => (
        <li key={seat} title={shortened(user)}>
          <span class="share-dot" style={{ background: hexOf(colour) }} />
          <span class="clip">{shortened(name)}</span>
          {!linkId && role !== Role.OWNER && <span class="muted">{roleName(role).toLowerCase()}</span>}
          {you && <span class="muted">you</span>}
        </li>
      ))}
    </ul>
  );
}
