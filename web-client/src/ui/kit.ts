// The controls and helpers that every feature builds its interface from.
export { Banner } from "./banner";
export { Button, CopyButton, IconButton, type Action } from "./buttons";
export { askText, confirm, Dialog } from "./dialog";
export { Labelled, SearchField, Segmented, Select, Slider, Switch, TextField, type Choice } from "./fields";
export { counted, formatCoordinate, shortened } from "../format";
export { Latest, useLatest } from "./latest";
export { ListRow } from "./list_row";
export { Menu, MenuButton, type MenuItem } from "./menu";
export { Name } from "./name";
export { Pages } from "./pages";
export { EmptyState, Facts, PanelBar, Section } from "./panel_parts";
export { Popover, PopoverButton } from "./popover";
export { copyAndSay, pickFiles, saveBlob } from "./transfer";
export { VirtualList } from "./virtual_list";
