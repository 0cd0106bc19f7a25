// In the order of their precedence. Features' own styles follow.
import "./theme.css";
import "./controls.css";
import "./fields.css";
import "./lists.css";
import "./frame.css";
import "./dock.css";
import "./stage.css";
import "./dialogs.css";
import "./gate.css";
