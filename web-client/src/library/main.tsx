import { render } from "preact";
import "../ui/styles/all";
import { resumeAfterSignIn } from "../net/location";
import { applyTheme } from "../ui/theme";
import { Library } from "./library";
import "./library.css";
import "./card.css";
import "./uploads.css";
import { LibraryPage } from "./page";

resumeAfterSignIn();
const library = new Library();
applyTheme();
render(<LibraryPage library={library} />, document.body);
