// Makes a tremor's taps mean what the person meant.

// A Parkinsonian tremor strikes 4 to 6 times a second; a meant second tap on one key comes later than this.
const REPEAT_MS = 600;
const SAME_SPOT_PX = 60;
const NEW_SCREEN_MS = 350; // nobody has read a screen this soon

let last = { time: -Infinity };
let shownAt = -Infinity;
let pressed = null;
let releasedAt = -Infinity;

export function noteNewScreen() {
  shownAt = performance.now();
}

// Each repeat extends the wait, so that a whole burst counts once.
function isRepeat(button, event) {
  const tap = { time: event.timeStamp, button, x: event.clientX, y: event.clientY, byKey: !event.detail };
  const isNear = !tap.byKey && Math.hypot(tap.x - last.x, tap.y - last.y) < SAME_SPOT_PX;
  const repeats = tap.time - last.time < REPEAT_MS && (button === last.button || isNear);
  last = tap;
  return repeats || (!tap.byKey && tap.time - shownAt < NEW_SCREEN_MS);
}

function onClick(event) {
  const button = event.target.closest("button");
  const echoesTouch = event.isTrusted && event.detail && event.timeStamp - releasedAt < REPEAT_MS;
  if (button && (echoesTouch || isRepeat(button, event))) {
    event.preventDefault();
    event.stopPropagation();
  }
}

// A browser makes no click of a touch that slides or lingers. Here any touch that ends on its button is one.
function onTouchEnd(event) {
  const { clientX, clientY } = event;
  if (event.pointerType !== "touch" || !pressed?.contains(document.elementFromPoint(clientX, clientY))) return;
  releasedAt = event.timeStamp;
  pressed.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, detail: 1, clientX, clientY }));
}

export function steadyTaps() {
  document.addEventListener("click", onClick, true);
  document.addEventListener("pointerdown", (event) => (pressed = event.target.closest("button")));
  document.addEventListener("pointerup", onTouchEnd);
  document.addEventListener("contextmenu", (event) => event.preventDefault());
  document.addEventListener("keydown", (event) => event.repeat && event.preventDefault());
}
