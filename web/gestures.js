// Turns a mouse or fingers on an element into drags, zooms and taps.

const MAX_TAP_PIXELS = 6;
const WHEEL_PIXELS_TO_DOUBLE = 400;
const PIXELS_IN_A_LINE = 33; // Some browsers count a wheel in lines.

/**
 * Call the handler's `drag(right, down)` for one pointer, `slide(right, down)` for two or for the other mouse buttons,
 * `zoom(factor, left, top)` for a pinch or the wheel, and `tap(left, top)`. All lengths are pixels.
 */
export function listenForGestures(element, handler) {
  const pointers = new Map();
  let travelled = 0;

  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    document.activeElement?.blur();
    travelled = pointers.size || event.button ? Infinity : 0;
    pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
  });

  element.addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    const now = { x: event.clientX, y: event.clientY };
    const right = now.x - before.x;
    const down = now.y - before.y;
    const other = [...pointers.values()].find((pointer) => pointer !== before);
    pointers.set(event.pointerId, now);
    travelled += Math.hypot(right, down);
    if (other) {
      handler.slide(right / 2, down / 2);
      handler.zoom(gapBetween(now, other) / gapBetween(before, other), (now.x + other.x) / 2, (now.y + other.y) / 2);
    } else if (event.buttons > 1) {
      handler.slide(right, down);
    } else {
      handler.drag(right, down);
    }
  });

  element.addEventListener("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && travelled < MAX_TAP_PIXELS) handler.tap(event.clientX, event.clientY);
  });
  element.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  element.addEventListener("contextmenu", (event) => event.preventDefault());

  const onWheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? PIXELS_IN_A_LINE : 1);
    handler.zoom(2 ** (-pixels / WHEEL_PIXELS_TO_DOUBLE), event.clientX, event.clientY);
  };
  element.addEventListener("wheel", onWheel, { passive: false });
}

function gapBetween(one, other) {
  return Math.max(Math.hypot(one.x - other.x, one.y - other.y), 1);
}
