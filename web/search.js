// The field that finds regions. Their names are the users' own, and are only ever set as text.

/** Show what the field finds for some text, as if the visitor had typed it. */
export function searchFor(text) {
  Object.assign(document.getElementById("query"), { value: text }).dispatchEvent(new Event("input"));
}

/** `find` returns the regions for some text, and `onChoice` is given the one that the visitor takes. */
export function listenForSearches(find, onChoice) {
  const [form, query, results] = ["search", "query", "results"].map((id) => document.getElementById(id));

  function choose(region) {
    query.value = "";
    results.hidden = true;
    document.activeElement.blur();
    onChoice(region);
  }

  function entryOf(region) {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: region.name });
    button.addEventListener("click", () => choose(region));
    return button;
  }

  query.addEventListener("input", async () => {
    const entries = (await find(query.value)).map(entryOf);
    const nothing = Object.assign(document.createElement("p"), { textContent: "No region has that name." });
    results.replaceChildren(...(entries.length ? entries : [nothing]));
    results.hidden = !query.value.trim();
  });

  addEventListener("pointerdown", (event) => {
    if (!form.contains(event.target)) results.hidden = true;
  });

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const [best] = await find(query.value);
    if (best) choose(best);
  });

  form.addEventListener("keydown", (event) => {
    const stops = [query, ...results.querySelectorAll("button")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      stops[stops.indexOf(event.target) + step]?.focus();
    }
  });
}
