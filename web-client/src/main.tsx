import { render } from "preact";
import "./ui/styles/all";
import { FEATURES } from "./features";
import { resumeAfterSignIn, takeCode } from "./net/location";
import { App } from "./shell/app";
import { addFrame } from "./shell/frame";
import { Viewer } from "./viewer";
import { Workbench } from "./workbench";

resumeAfterSignIn();
const code = takeCode();
const viewer = new Viewer();
// A link opened in this same tab changes only the fragment, and loads nothing. Its code goes before its view.
addEventListener("hashchange", () => {
  const code = takeCode();
  if (code !== undefined) viewer.connection?.connect(code);
});
const bench = new Workbench(viewer);
for (const add of FEATURES) add(bench);
addFrame(bench);
viewer.connection?.connect(code);
render(<App bench={bench} />, document.body);
