import type { Access } from "../net/access";
import { shortened } from "../format";

/** Who is signed in, for a page's menu. */
export function Account({ access }: { access: Access }) {
  const signIn = access.signIn.value;
  if (!signIn?.user) return null;
  return (
    <div class="account">
      <div>
        <strong class="clip">{shortened(signIn.name)}</strong>
        <span class="clip muted">{signIn.user === signIn.name ? "Signed in" : shortened(signIn.user)}</span>
      </div>
      {signIn.sign_out && <a href={signIn.sign_out}>Sign out</a>}
    </div>
  );
}
