// Connects first, so that the server is asked and answers while most of the page is still on its way.

import { Connection } from "./net/connection";
import { resumeAfterSignIn, takeCode } from "./net/location";
import { DecoderChoice } from "./stream/decoder_choice";

resumeAfterSignIn();
const decoder = new DecoderChoice();
const connection = new Connection(decoder);
connection.connect(takeCode());
// A link opened in this same tab changes only the fragment, and loads nothing. Its code goes before its view.
addEventListener("hashchange", () => {
  const code = takeCode();
  if (code !== undefined) connection.connect(code);
});
void import("./page").then(({ showPage }) => showPage(connection, decoder));
