// Each entry of the browser's history holds all that decides what is in view, so Back returns to the same place.

const folds = [...document.querySelectorAll("details")];
const switches = [...document.querySelectorAll("input.all")];
let isRestored = false;

function rememberPlace() {
  const shown = { open: folds.map((each) => each.open), checked: switches.map((each) => each.checked) };
  history.replaceState({ controls: currentState(), pages, top: scrollY, ...shown }, "");
}

// A link within the page makes an entry without a state, and all stays as it is.
function restorePlace() {
  const place = history.state;
  if (place) {
    pages = place.pages;
    folds.forEach((each, number) => (each.open = place.open[number]));
    switches.forEach((each, number) => {
      each.checked = place.checked[number];
      each.dispatchEvent(new Event("change", { bubbles: true }));
    });
  }
  if (index.targets.length) {
    setControls(place?.controls ?? currentState());
    draw();
  }
  if (place) scrollTo(0, place.top);
  isRestored = true;
  rememberPlace();
}

history.scrollRestoration = "manual";
addEventListener("popstate", restorePlace);
addEventListener("pageshow", restorePlace);
for (const event of ["scrollend", "click", "toggle"]) addEventListener(event, () => isRestored && rememberPlace(), true);
