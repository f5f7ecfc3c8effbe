// Which frames to draw, and how sharply. On a slow device, drawing would hold up both flight and loading.

const SMOOTH_MILLISECONDS = 40; // Slower frames lower the resolution while the view moves.
const MIN_SCALE = 0.35;
const SCALE_STEPS = 8; // Each change of scale costs a new buffer.
const REST_MILLISECONDS = 200; // after which a still view is drawn sharply
const LOADING_SHARE = 5; // While tiles load, drawing takes one part in so many of the time.

export class Pacing {
  /** Whether the last frame was drawn at full resolution. */
  isSharp = false;

  #onChange;
  #view = null;
  #fullCost = 0; // milliseconds that a frame at full resolution is thought to take
  #drawnAt = -Infinity;
  #movedAt = -Infinity;
  #timer;

  /** `onChange` is called when a frame that was put off is due. */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  /** Return the share of the full resolution for this frame, or 0 to skip it. `view` is any text that names the view. */
  scaleOfFrame(view, isLoaded) {
    const now = performance.now();
    const hasMoved = view !== this.#view;
    this.#view = view;
    if (hasMoved) this.#movedAt = now;

    const quickScale = this.#quickScale();
    const dueAt = isLoaded ? this.#movedAt + REST_MILLISECONDS : this.#drawnAt + LOADING_SHARE * this.#fullCost * quickScale ** 2;
    const isDue = now >= dueAt;
    const scale = isLoaded && isDue ? 1 : hasMoved || isDue ? quickScale : 0;
    this.isSharp = scale === 1;
    clearTimeout(this.#timer);
    if (!this.isSharp) this.#timer = setTimeout(this.#onChange, REST_MILLISECONDS);
    if (scale) this.#timeFrame(now, scale);
    return scale;
  }

  #quickScale() {
    const scale = Math.sqrt(SMOOTH_MILLISECONDS / Math.max(this.#fullCost, SMOOTH_MILLISECONDS));
    return Math.max(Math.ceil(scale * SCALE_STEPS) / SCALE_STEPS, MIN_SCALE);
  }

  /** The browser begins the next frame only once it has nearly drawn this one. */
  #timeFrame(now, scale) {
    this.#drawnAt = now;
    requestAnimationFrame(() => {
      const milliseconds = Math.min(performance.now() - now, 25 * SMOOTH_MILLISECONDS);
      // A quick frame waits for the screen, and so says only that there is time to spare.
      const cost = milliseconds < SMOOTH_MILLISECONDS / 2 ? 0 : milliseconds / scale ** 2;
      this.#fullCost += (cost - this.#fullCost) / 4;
    });
  }
}
