// Choosing a place: by name, or on a map that the server draws.

import { $, $$, element, get, say } from "./page.js";

const KM_A_DEGREE = 111.195;
// On a wider map a click is too coarse to mean a beach, so it zooms in instead.
const WIDEST_PICK_KM = 250;
const DRAG_PIXELS = 5;

// Returns a function that gives the chosen place, once the search in progress has answered.
export function choosePlace(dialog) {
  const input = $("[name=name]", dialog);
  const choices = $("#choices", dialog);
  const selected = () => $("[aria-selected=true]", choices);
  const chosen = () => selected() && JSON.parse(selected().dataset.place);
  const map = mapIn($(".big-map", dialog), chosen, pick);
  let searching;

  function select(option, isMoving = true) {
    $$("[role=option]", choices).forEach((one) => (one.ariaSelected = one === option));
    option?.scrollIntoView({ block: "nearest" });
    const place = chosen();
    const width_km = Math.max(25, (place?.uncertainty_m ?? 0) / 200);
    map.draw(place?.lat && isMoving ? { lat: place.lat, lon: place.lon, width_km } : {});
  }

  // Most beaches have no point of their own, so a click can give the chosen one a point.
  function pick(point) {
    const { locality, ibge_code } = chosen() ?? {};
    offer("/places/at", locality ? { ...point, locality, ibge_code } : point, false);
  }

  function offer(path, values, isMoving) {
    const search = get(path, values).then((html) => {
      if (search !== searching) return;
      choices.innerHTML = html;
      select($("[role=option]:not(.elsewhere)", choices), isMoving);
    });
    search.catch((error) => say(error.message, true));
    searching = search;
  }

  input.addEventListener("input", () => offer("/places", { name: input.value }, true));
  choices.addEventListener("click", ({ target }) => select(target.closest("[role=option]")));
  dialog.addEventListener("keydown", async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      await searching;
      const options = $$("[role=option]", choices);
      const index = selected() ? options.indexOf(selected()) + step : Math.min(step, 0);
      select(options.at(index % options.length));
    } else if (event.key === "Enter" && !event.target.matches("button")) {
      event.preventDefault();
      const wholeTag = $("[name=whole_tag]", dialog);
      if (wholeTag && event.shiftKey) wholeTag.checked = true;
      $("form", dialog).requestSubmit();
    }
  });
  map.draw({});
  return async () => (await searching, chosen());
}

function mapIn(box, chosen, pick) {
  const canvas = $(".canvas", box);
  const drawn = () => $("svg", canvas);
  const viewOf = ({ dataset }) => ({ lat: +dataset.lat, lon: +dataset.lon, width_km: +dataset.widthKm });
  let view = viewOf(drawn());
  let isDrawing, isStale, pressed;

  // One request at a time, and then one more for whatever changed meanwhile.
  async function draw(change) {
    view = { ...view, ...change };
    view.width_km = Math.min(8000, Math.max(2, view.width_km));
    view.lat = Math.min(15, Math.max(-45, view.lat));
    view.lon = Math.min(-15, Math.max(-80, view.lon));
    isStale = true;
    if (isDrawing) return;
    isDrawing = true;
    try {
      while (isStale && canvas.isConnected) {
        isStale = false;
        const place = chosen();
        const mark = place?.lat ? { mark_lat: place.lat, mark_lon: place.lon, radius_m: place.uncertainty_m } : {};
        const size = { width: canvas.clientWidth, height: canvas.clientHeight };
        canvas.replaceChildren(element(await get("/places/map", { ...view, ...mark, ...size })));
      }
    } catch (error) {
      say(error.message, true);
    } finally {
      isDrawing = false;
    }
  }

  // The point that lies so many pixels right of and below the middle of the map on the screen.
  function pointAt(right, down) {
    const { lat, lon, width_km } = viewOf(drawn());
    const degrees = width_km / KM_A_DEGREE / canvas.clientWidth;
    return { lat: lat - down * degrees, lon: lon + (right * degrees) / Math.cos((lat * Math.PI) / 180) };
  }

  function offset({ clientX, clientY }) {
    const { x, y, width, height } = canvas.getBoundingClientRect();
    return [clientX - x - width / 2, clientY - y - height / 2];
  }

  const dragged = (event) => [event.clientX - pressed.clientX, event.clientY - pressed.clientY];
  canvas.addEventListener("pointerdown", (event) => {
    pressed = event;
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (pressed) drawn().style.translate = dragged(event).map((pixels) => `${pixels}px`).join(" ");
  });
  canvas.addEventListener("pointerup", (event) => {
    if (!pressed) return;
    const [right, down] = dragged(event);
    pressed = null;
    const point = pointAt(...offset(event));
    if (Math.hypot(right, down) > DRAG_PIXELS) draw(pointAt(-right, -down));
    else if (view.width_km > WIDEST_PICK_KM) draw({ ...point, width_km: view.width_km / 5 });
    else pick(point);
  });
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    if (isDrawing) return;
    const factor = Math.exp(Math.min(0.5, Math.max(-0.5, event.deltaY / 200)));
    const towards = pointAt(...offset(event).map((pixels) => pixels * (1 - factor)));
    draw({ ...towards, width_km: view.width_km * factor });
  });
  $$(".zoom button", box).forEach((button) =>
    button.addEventListener("click", () => draw({ width_km: view.width_km * button.value })),
  );
  return { draw };
}
