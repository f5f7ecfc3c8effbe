// A view is where the eye is, and what is shown. The page's address holds it, as in #at=X,Y,Z&look=HEADING,PITCH&night

const SWITCHES = ["night", "all", "map"];
const MAX_METRES = 1e10;
const VISIT_DISTANCE = 1.3; // widths of a place from which it is seen
const VISIT_HEADING = 30; // degrees
const VISIT_PITCH = -25;

/** Return those of a view's fields that an address's fragment gives, and any `region` or `mapPlace` that it names. */
export function viewIn(fragment) {
  const fields = new URLSearchParams(fragment.replace(/^#/, ""));
  const view = Object.fromEntries(SWITCHES.map((name) => [name, fields.has(name)]));
  const at = numbersIn(fields.get("at"), 3);
  const look = numbersIn(fields.get("look"), 2);
  const group = numbersIn(fields.get("group"), 1);
  if (at) [view.x, view.y, view.z] = at;
  if (look) [view.heading, view.pitch] = look;
  if (group) [view.group] = group;
  view.mapPlace = numbersIn(fields.get("map"), 3);
  if (fields.has("region")) view.region = fields.get("region");
  return view;
}

/** `mapPlace` is the column and the row in the middle of the map, and its pixels to a cell. */
export function fragmentOf(view, mapPlace) {
  const at = [view.x, view.y, view.z].map((metres) => metres.toFixed(1));
  const look = [view.heading, view.pitch].map((degrees) => degrees.toFixed(1));
  const map = `map=${mapPlace.map((number) => number.toFixed(2))}`;
  const switches = SWITCHES.filter((name) => view[name]).map((name) => (name === "map" ? map : name));
  return [`#at=${at}`, `look=${look}`, `group=${view.group}`, ...switches].join("&");
}

/** Return the pose from which a place of this width in metres fills the picture. */
export function poseBefore({ x, y, z }, width, heading = VISIT_HEADING) {
  const { east, north, up } = directionOf(heading, VISIT_PITCH);
  const distance = width * VISIT_DISTANCE;
  return { x: x - east * distance, y: y - north * distance, z: z - up * distance, heading, pitch: VISIT_PITCH };
}

/** Return the unit vector of a compass heading and a pitch, both in degrees. */
export function directionOf(heading, pitch) {
  const turn = (heading * Math.PI) / 180;
  const tilt = (pitch * Math.PI) / 180;
  return { east: Math.sin(turn) * Math.cos(tilt), north: Math.cos(turn) * Math.cos(tilt), up: Math.sin(tilt) };
}

function numbersIn(text, count) {
  const numbers = text ? text.split(",").map(Number) : [];
  return numbers.length === count && numbers.every((number) => Math.abs(number) < MAX_METRES) ? numbers : null;
}
