// The world's regions and groups, by place and by name.

const MAX_RESULTS = 8;

export class Regions {
  #cellWidth;
  #all;
  #byCell = new Map();
  #groups;

  /** `listed` is the content of regions.json. A cell is so many metres wide. */
  constructor(listed, cellWidth) {
    this.#cellWidth = cellWidth;
    this.#groups = new Map(listed.groups.map((group) => [group.id, group]));
    this.#all = listed.regions.map(([name, group, tops, ...cells]) => ({ name, group, tops, cells }));
    for (const region of this.#all) {
      const [col, row, cols, rows] = region.cells;
      for (let cell = 0; cell < cols * rows; cell++) {
        this.#byCell.set(`${col + (cell % cols)},${row + Math.floor(cell / cols)}`, region);
      }
    }
  }

  [Symbol.iterator]() {
    return this.#all.values();
  }

  group(id) {
    return this.#groups.get(id);
  }

  at({ x, y }) {
    return this.#byCell.get(`${Math.floor(x / this.#cellWidth)},${Math.floor(y / this.#cellWidth)}`);
  }

  nearest({ x, y }) {
    const distanceTo = ({ cells: [col, row] }) => Math.hypot(col - x / this.#cellWidth, row - y / this.#cellWidth);
    return this.at({ x, y }) ?? this.#all.reduce((best, region) => (distanceTo(region) < distanceTo(best) ? region : best));
  }

  /** Return the few regions whose names hold this text, the closest match first. Case and accents do not count. */
  search(text) {
    const wanted = folded(text);
    if (!wanted) return [];
    const place = (region) => (region.folded ??= folded(region.name)).indexOf(wanted);
    const found = this.#all.filter((region) => place(region) >= 0);
    const isExact = (region) => Number(region.name === text);
    found.sort((one, other) => isExact(other) - isExact(one) || place(one) - place(other) || one.name.length - other.name.length);
    return found.slice(0, MAX_RESULTS);
  }

  /** Return a point's whole metres within a region, as residents write them. It need have no height. */
  within({ cells: [col, row] }, { x, y, z }) {
    return [x - col * this.#cellWidth, y - row * this.#cellWidth, z].filter(Number.isFinite).map(Math.floor);
  }

  /** Return the height of the highest ground or water in that cell of a region which holds a point. */
  topAt({ cells: [col, row, cols], tops }, { x, y }) {
    return tops[(Math.floor(y / this.#cellWidth) - row) * cols + Math.floor(x / this.#cellWidth) - col];
  }
}

/** Return whether the grid knows a region by its name. One that is known only by its map tile is named COL,ROW. */
export function hasTrueName({ name, cells: [col, row] }) {
  return name !== `${col},${row}`;
}

function folded(name) {
  return name.normalize("NFKD").toLowerCase().replace(/[\p{M}\s_]/gu, "");
}
