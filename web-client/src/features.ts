import { addCanvas } from "./canvas/feature";
import { addCells } from "./cells/feature";
import { addCompare } from "./compare/feature";
import { addLayers } from "./layers/feature";
import { addLibrary } from "./library/feature";
import { addMarkers } from "./markers/feature";
import { addNets } from "./nets/feature";
import { addPresence } from "./presence/feature";
import { addReview } from "./review/feature";
import { addSearch } from "./search/feature";
import { addSection } from "./section/feature";
import { addSharing } from "./sharing/feature";
import { addSpace } from "./space/feature";
import { addTechnology } from "./technology/feature";
import { addViews } from "./views/feature";

/** In the order of their panels, tools and commands. */
export const FEATURES = [
  addLayers,
  addCells,
  addSearch,
  addCanvas,
  addViews,
  addTechnology,
  addNets,
  addSection,
  addSpace,
  addReview,
  addMarkers,
  addCompare,
  addPresence,
  addSharing,
  addLibrary,
];
