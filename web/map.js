// The flat map, from the grid's own tiles. It shows every group, as a grid's map does.

import { directionOf } from "farshore/view";

const TILE_PIXELS = 256;
const ZOOMS = 8;
const WATER = "rgb(29 71 95)";
const MIN_SCALE = 1; // pixels to a cell
const MAX_SCALE = 768;
const MIN_SCALE_FOR_NAMES = 56;
const MARGIN = 0.8; // the share of the window that the land fills at first
const MAX_PICTURES = 1000; // in memory

export class FlatMap {
  #canvas;
  #cellWidth;
  #onChange;
  #regions = [];
  #existing = new Set(); // the names of the site's tiles
  #pictures = new Map();
  #col = 0; // in the middle of the window
  #row = 0;
  #scale = TILE_PIXELS;

  constructor(canvas, cellWidth, onChange) {
    this.#canvas = canvas;
    this.#cellWidth = cellWidth;
    this.#onChange = onChange;
  }

  get isLoading() {
    return [...this.#pictures.values()].some((picture) => !picture.complete);
  }

  /** The column and the row in the middle of the window, and the pixels to a cell. */
  get place() {
    return [this.#col, this.#row, this.#scale];
  }

  set place([col, row, scale]) {
    this.#col = col;
    this.#row = row;
    this.#scale = clampedScale(scale);
  }

  addRegions(regions) {
    this.#regions = [...regions];
    for (const [col, row, cols, rows] of this.#regions.map((region) => region.cells)) {
      for (let cell = 0; cell < cols * rows; cell++) {
        for (let zoom = 1; zoom <= ZOOMS; zoom++) {
          const name = tileName(zoom, col + (cell % cols), row + Math.floor(cell / cols));
          if (this.#existing.has(name)) break;
          this.#existing.add(name);
        }
      }
    }
  }

  /** Show all of a block of cells. */
  frame([col, row, cols, rows]) {
    this.place = [col + cols / 2, row + rows / 2, MARGIN * Math.min(innerWidth / cols, innerHeight / rows)];
  }

  /** Return the metres east and north of a pixel of the window. */
  pointAt(left, top) {
    const [col, row] = this.#cellAt(left, top);
    return { x: col * this.#cellWidth, y: row * this.#cellWidth };
  }

  drag(right, down) {
    this.#col -= right / this.#scale;
    this.#row += down / this.#scale;
    this.#onChange();
  }

  zoom(factor, left = innerWidth / 2, top = innerHeight / 2) {
    const cell = this.#cellAt(left, top);
    this.#scale = clampedScale(this.#scale * factor);
    const [movedLeft, movedTop] = this.#pixelOf(...cell);
    this.drag(left - movedLeft, top - movedTop);
  }

  /** Draw the map, with a mark where a view is. */
  draw(view) {
    this.#canvas.width = innerWidth * devicePixelRatio;
    this.#canvas.height = innerHeight * devicePixelRatio;
    const context = this.#canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    context.fillStyle = WATER;
    context.fillRect(0, 0, innerWidth, innerHeight);
    const zoom = Math.min(Math.max(1 + Math.floor(Math.log2(TILE_PIXELS / this.#scale)), 1), ZOOMS);
    if (zoom < ZOOMS) this.#drawTiles(context, zoom + 1); // These show while the finer ones load.
    this.#drawTiles(context, zoom);
    context.lineJoin = "round";
    context.strokeStyle = "rgb(12 24 38)";
    context.lineWidth = 3;
    if (this.#scale >= MIN_SCALE_FOR_NAMES) this.#drawNames(context);
    this.#drawMark(context, view);
  }

  #drawTiles(context, zoom) {
    const span = 2 ** (zoom - 1);
    const [west, south] = this.#cellAt(0, innerHeight).map((cells) => Math.floor(cells / span) * span);
    const [east, north] = this.#cellAt(innerWidth, 0);
    for (let col = west; col < east; col += span) {
      for (let row = south; row < north; row += span) {
        const picture = this.#picture(tileName(zoom, col, row));
        // Whole pixels leave no seam between two tiles.
        const [left, top] = this.#pixelOf(col, row + span).map(Math.round);
        const [right, bottom] = this.#pixelOf(col + span, row).map(Math.round);
        if (picture?.naturalWidth) context.drawImage(picture, left, top, right - left, bottom - top);
      }
    }
  }

  #drawNames(context) {
    context.font = "13px system-ui, sans-serif";
    context.fillStyle = "white";
    for (const { name, cells } of this.#regions) {
      const [left, bottom] = this.#pixelOf(cells[0], cells[1]);
      const width = cells[2] * this.#scale;
      if (left > -width && left < innerWidth && bottom > 0 && bottom < innerHeight + 20) {
        context.strokeText(name, left + 6, bottom - 7, width - 12);
        context.fillText(name, left + 6, bottom - 7, width - 12);
      }
    }
  }

  #drawMark(context, view) {
    const [left, top] = this.#pixelOf(view.x / this.#cellWidth, view.y / this.#cellWidth);
    context.beginPath();
    for (const [turn, pixels] of [[0, 12], [140, 10], [180, 4], [220, 10]]) {
      const { east, north } = directionOf(view.heading + turn, 0);
      context.lineTo(left + east * pixels, top - north * pixels);
    }
    context.closePath();
    context.stroke();
    context.fillStyle = "#ffd94a";
    context.fill();
  }

  #picture(name) {
    if (this.#existing.has(name) && !this.#pictures.has(name)) {
      if (this.#pictures.size >= MAX_PICTURES) this.#pictures.delete(this.#pictures.keys().next().value);
      const handlers = { onload: this.#onChange, onerror: this.#onChange };
      this.#pictures.set(name, Object.assign(new Image(), handlers, { src: `map/${name}` }));
    }
    return this.#pictures.get(name);
  }

  #cellAt(left, top) {
    return [this.#col + (left - innerWidth / 2) / this.#scale, this.#row - (top - innerHeight / 2) / this.#scale];
  }

  #pixelOf(col, row) {
    return [innerWidth / 2 + (col - this.#col) * this.#scale, innerHeight / 2 - (row - this.#row) * this.#scale];
  }
}

function tileName(zoom, col, row) {
  const span = 2 ** (zoom - 1);
  return `map-${zoom}-${col - (col % span)}-${row - (row % span)}-objects.jpg`;
}

function clampedScale(scale) {
  return Math.min(Math.max(scale, MIN_SCALE), MAX_SCALE);
}
