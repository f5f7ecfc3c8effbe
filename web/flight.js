// Moves a view by keys and gestures. Speed grows with the height above the ground, so flying needs no mode.

import { directionOf } from "farshore/view";

const MIN_CLEARANCE = 2; // metres
const MAX_HEIGHT = 100_000;
const MIN_PACE = 25; // metres a second, on the ground
const RUN_FACTOR = 4;
const CLIMB_SHARE = 0.8; // of the pace
const PACES_TO_DOUBLE = 2; // that a pinch to twice the width flies
const PIXELS_FOR_A_PACE = 250;
const DEGREES_ACROSS = 90; // that a drag over the whole window turns
// Keys go by their places, so that any layout works. Each gives a step to the right, ahead and up.
const STEPS = {
  KeyW: [0, 1, 0],
  ArrowUp: [0, 1, 0],
  KeyS: [0, -1, 0],
  ArrowDown: [0, -1, 0],
  KeyA: [-1, 0, 0],
  ArrowLeft: [-1, 0, 0],
  KeyD: [1, 0, 0],
  ArrowRight: [1, 0, 0],
  KeyR: [0, 0, 1],
  KeyF: [0, 0, -1],
};

export class Flight {
  /** The metres between the eye and the ground or the water. */
  clearance = MIN_CLEARANCE;

  #view;
  #onChange;
  #held = new Set();
  #runs = false;
  #hasMoved = false;

  constructor(view, onChange) {
    this.#view = view;
    this.#onChange = onChange;
    addEventListener("keydown", (event) => {
      this.#runs = event.shiftKey;
      const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
      if (event.code in STEPS && !isShortcut && !event.target.closest("form")) this.hold(event.code);
    });
    addEventListener("keyup", (event) => {
      this.#runs = event.shiftKey;
      this.release(event.code);
    });
    addEventListener("blur", () => this.#held.clear());
  }

  get isMoving() {
    return this.#held.size > 0;
  }

  hold(key) {
    if (this.#view.map) return;
    this.#held.add(key);
    this.#onChange();
  }

  release(key) {
    this.#held.delete(key);
  }

  /** Let the held keys act for some seconds. */
  advance(seconds) {
    const paces = seconds * (this.#runs ? RUN_FACTOR : 1);
    for (const key of this.#held) {
      const [right, ahead, up] = STEPS[key];
      this.#step(right * paces, ahead * paces, up * paces * CLIMB_SHARE);
    }
  }

  /** Keep the eye above ground or water of this height, if that `isExact` or the visitor has just moved. */
  stayAbove(floor, isExact) {
    const view = this.#view;
    if (isExact || this.#hasMoved) view.z = Math.max(view.z, floor + MIN_CLEARANCE);
    this.#hasMoved = false;
    view.z = Math.min(view.z, MAX_HEIGHT);
    view.pitch = Math.min(Math.max(view.pitch, -90), 90);
    view.heading = ((view.heading % 360) + 360) % 360;
    this.clearance = view.z - floor;
  }

  drag(right, down) {
    const degrees = DEGREES_ACROSS / Math.max(innerWidth, innerHeight);
    this.#view.heading -= right * degrees;
    this.#view.pitch += down * degrees;
    this.#onChange();
  }

  slide(right, down) {
    this.#step(-right / PIXELS_FOR_A_PACE, down / PIXELS_FOR_A_PACE, 0);
  }

  /** Fly along the line of sight. */
  zoom(factor) {
    const paces = Math.log2(factor) * PACES_TO_DOUBLE;
    const { north: level, up } = directionOf(0, this.#view.pitch);
    this.#step(0, paces * level, paces * up);
  }

  /** Move by so many paces, each of which is a second's flight. */
  #step(right, ahead, up) {
    const view = this.#view;
    const pace = Math.max(this.clearance, MIN_PACE);
    const { east, north } = directionOf(view.heading, 0);
    view.x += (east * ahead + north * right) * pace;
    view.y += (north * ahead - east * right) * pace;
    view.z += up * pace;
    this.#hasMoved = true;
    this.#onChange();
  }
}
