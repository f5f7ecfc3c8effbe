// The page. It wires the parts together, and `Page.#frame` says what happens in each frame.

import { Flight } from "farshore/flight";
import { listenForGestures } from "farshore/gestures";
import { Landscape } from "farshore/landscape";
import { Look } from "farshore/look";
import { FlatMap } from "farshore/map";
import { Regions, hasTrueName } from "farshore/regions";
import { listenForSearches, searchFor } from "farshore/search";
import { fragmentOf, poseBefore, viewIn } from "farshore/view";

const MAX_FRAME_SECONDS = 0.25; // A longer stall must not fling the visitor.
const ADDRESS_DELAY = 250; // milliseconds; browsers limit how often an address may change
const CLOSE_UP_WIDTH = 150; // metres
const ARRIVAL_HEIGHT = 2; // metres above a place
const MAP_BUTTON_ZOOM = 2;
const SWITCH_BUTTONS = { map: "show-map", night: "night", all: "all-groups" };

const element = (id) => document.getElementById(id);
const facts = JSON.parse(element("facts").textContent);

export async function start() {
  const listing = fetchJson(facts.regions);
  const page = new Page(await Look.load(await fetchJson(facts.look)), listing);
  await page.followAddress();
}

class Page {
  #view = { x: 0, y: 0, z: 0, heading: 0, pitch: 0, night: false, all: false, map: false, group: facts.firstGroup.id };
  #landscape;
  #flight;
  #map;
  #regions = null; // until `#listing` has them
  #listing;
  #groupBelow;
  #hasBegun = false;
  #isFrameDue = false;
  #lastFrameTime = null;
  #addressTimer;

  constructor(look, listing) {
    const onChange = () => this.#askForFrame();
    this.#landscape = new Landscape(element("view"), look, onChange);
    this.#flight = new Flight(this.#view, onChange);
    this.#map = new FlatMap(element("map"), facts.cellWidth, onChange);
    this.#listing = listing.then((listed) => this.#addRegions(listed));
    addEventListener("resize", onChange);
    addEventListener("hashchange", () => this.followAddress());
    listenForSearches(async (text) => (await this.#listing).search(text), (region) => this.#visit(region));
    this.#listenToCanvases();
    this.#listenToButtons();
  }

  /** Go to the view that the page's address holds. What it leaves out is as at the start. */
  async followAddress() {
    clearTimeout(this.#addressTimer);
    const { region: name, mapPlace, ...given } = viewIn(location.hash);
    const first = facts.firstGroup;
    const [x, y, z, heading, pitch] = facts.start ?? [];
    const opening = facts.start ? { x, y, z, heading, pitch } : poseOver(first.cells, first.sea);
    const view = { ...opening, group: first.id, ...given };
    const needsRegions = name || view.group !== first.id || ("x" in given && !("group" in given));
    const regions = needsRegions ? await this.#listing : null;
    if (regions && !regions.group(given.group)) view.group = "x" in given ? regions.nearest(view).group : first.id;
    Object.assign(this.#view, view);
    this.#hasBegun = true;
    this.#groupBelow = this.#regions?.at(view)?.group;
    this.#map.frame(this.#group.cells);
    if (mapPlace) this.#map.place = mapPlace;
    this.#offer(null);
    if (name) this.#followName(name, view.map);
    this.#askForFrame();
  }

  #followName(name, isOnMap) {
    const [region] = this.#regions.search(name);
    if (!region) return searchFor(name);
    this.#visit(region);
    this.#view.map = isOnMap;
    this.#map.frame(region.cells);
  }

  get #group() {
    return this.#regions?.group(this.#view.group) ?? facts.firstGroup;
  }

  #addRegions(listed) {
    this.#regions = new Regions(listed, facts.cellWidth);
    this.#groupBelow = this.#regions.at(this.#view)?.group;
    this.#map.addRegions(this.#regions);
    this.#landscape.addBeacons(listed.beacons);
    this.#askForFrame();
    return this.#regions;
  }

  #listenToCanvases() {
    const flight = this.#flight;
    const map = this.#map;
    listenForGestures(element("view"), {
      drag: (right, down) => flight.drag(right, down),
      slide: (right, down) => flight.slide(right, down),
      zoom: (factor) => flight.zoom(factor),
      tap: (left, top) => this.#offer(this.#landscape.pointAt(left, top)),
    });
    listenForGestures(element("map"), {
      drag: (right, down) => map.drag(right, down),
      slide: (right, down) => map.drag(right, down),
      zoom: (factor, left, top) => map.zoom(factor, left, top),
      tap: (left, top) => this.#offer(map.pointAt(left, top)),
    });
    for (const type of ["pointerdown", "keydown", "wheel"]) {
      addEventListener(type, () => (element("hint").hidden = true), { once: true });
    }
  }

  #listenToButtons() {
    element("all-groups").hidden = !facts.allGroups;
    for (const [name, id] of Object.entries(SWITCH_BUTTONS)) {
      element(id).addEventListener("click", () => {
        this.#view[name] = !this.#view[name];
        if (name === "map") this.#map.frame(this.#group.cells);
        this.#askForFrame();
      });
    }
    for (const [id, key, factor] of [["rise", "KeyR", MAP_BUTTON_ZOOM], ["sink", "KeyF", 1 / MAP_BUTTON_ZOOM]]) {
      element(id).addEventListener("pointerdown", () => this.#flight.hold(key));
      element(id).addEventListener("click", () => this.#view.map && this.#map.zoom(factor));
      for (const type of ["pointerup", "pointerleave", "pointercancel"]) {
        element(id).addEventListener(type, () => this.#flight.release(key));
      }
    }
  }

  #visit(region) {
    const middle = middleOf(region.cells);
    this.#goTo(poseOver(region.cells, this.#regions.topAt(region, middle)), region);
    this.#offer(middle);
  }

  #goTo(pose, region) {
    Object.assign(this.#view, pose, { group: region.group, map: false });
    this.#groupBelow = this.#regions.at(pose)?.group;
    this.#askForFrame();
  }

  /** Show what one can do with a point, or with null put that away. One from the map or a search has no height. */
  #offer(point) {
    const region = point && this.#regions?.at(point);
    element("card").hidden = !region;
    if (!region) return;
    const place = { x: point.x, y: point.y, z: point.z ?? this.#regions.topAt(region, point) };
    const numbers = this.#regions.within(region, point);
    element("card-name").textContent = `${region.name} (${numbers.join(", ")})`;
    element("fly-there").onclick = () => this.#goTo(poseBefore(place, CLOSE_UP_WIDTH, this.#view.heading), region);
    element("teleport").hidden = !(facts.teleport && hasTrueName(region));
    if (element("teleport").hidden) return;
    // A grid lifts one who would arrive under the ground, so the sea's level will do for an unknown height.
    const [x, y, z = Math.floor(this.#regions.group(region.group).sea)] = numbers;
    element("teleport").href = `${facts.teleport}${encodeURIComponent(region.name)}/${x}/${y}/${z + ARRIVAL_HEIGHT}`;
  }

  #askForFrame() {
    if (this.#hasBegun && !this.#isFrameDue) requestAnimationFrame((time) => this.#frame(time));
    this.#isFrameDue = this.#hasBegun;
  }

  #frame(time) {
    this.#isFrameDue = false;
    const view = this.#view;
    const seconds = Math.min((time - (this.#lastFrameTime ?? time)) / 1000, MAX_FRAME_SECONDS);
    this.#lastFrameTime = this.#flight.isMoving ? time : null;
    this.#flight.advance(seconds);
    this.#followGroup();
    this.#landscape.show((view.all && facts.allGroups) || this.#group.tileset, this.#group);
    this.#flight.stayAbove(this.#landscape.floorAt(view.x, view.y), false);
    if (view.map) {
      this.#map.draw(view);
    } else {
      this.#landscape.draw(view, this.#flight.clearance);
      this.#liftOutOfGround();
    }
    this.#showState();
  }

  /** Wait for the finest ground first. A coarse tile may stand above it, and would spoil a view that was linked to. */
  #liftOutOfGround() {
    const { x, y, z } = this.#view;
    if (this.#landscape.state === "settled") this.#flight.stayAbove(this.#landscape.floorAt(x, y), true);
    if (this.#view.z !== z) this.#askForFrame();
  }

  /** Show the group of the region that the eye has entered. Over the open sea the last one stays. */
  #followGroup() {
    const below = this.#regions?.at(this.#view)?.group;
    if (below !== undefined && below !== this.#groupBelow) this.#view.group = below;
    this.#groupBelow = below;
  }

  #showState() {
    const view = this.#view;
    const isFinished = this.#regions && (view.map ? !this.#map.isLoading : this.#landscape.isFinished);
    const isWhole = view.map || this.#landscape.state !== "loading";
    document.body.dataset.state = isFinished ? "settled" : isWhole ? "whole" : "loading";
    element("map").hidden = !view.map;
    document.body.classList.toggle("on-map", view.map);
    for (const [name, id] of Object.entries(SWITCH_BUTTONS)) {
      element(id).setAttribute("aria-pressed", view[name]);
    }
    const region = this.#regions?.at(view);
    const where = region ? `${region.name} (${this.#regions.within(region, view).join(", ")})` : "Open sea";
    element("place").textContent = this.#regions ? where : "";
    const progress = view.map || this.#landscape.state === "settled" ? "" : "Loading…";
    element("progress").textContent = this.#landscape.hasLostTiles ? "Some land did not load. Load the page again." : progress;

    clearTimeout(this.#addressTimer);
    this.#addressTimer = setTimeout(() => history.replaceState(null, "", fragmentOf(view, this.#map.place)), ADDRESS_DELAY);
  }
}

/** Return the pose from which a block of cells, whose ground has this height, fills the picture. */
function poseOver(cells, z) {
  const [, , cols, rows] = cells;
  return poseBefore({ ...middleOf(cells), z }, Math.max(cols, rows) * facts.cellWidth);
}

function middleOf([col, row, cols, rows]) {
  return { x: (col + cols / 2) * facts.cellWidth, y: (row + rows / 2) * facts.cellWidth };
}

async function fetchJson(address) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`the site lacks ${address}. Load the page again.`);
  return response.json();
}
