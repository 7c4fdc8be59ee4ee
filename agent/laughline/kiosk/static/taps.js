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
function isRepeat(button, { timeStamp: time, clientX: x, clientY: y }, byPointer) {
  const isNear = byPointer && Math.hypot(x - last.x, y - last.y) < SAME_SPOT_PX;
  const repeats = time - last.time < REPEAT_MS && (button === last.button || isNear);
  last = { time, button, x, y };
  return repeats || (byPointer && time - shownAt < NEW_SCREEN_MS);
}

// A browser makes no click of a touch that slides or lingers. Here any touch that ends on its button is one.
function onPointerUp(event) {
  const isOnButton = pressed?.contains(document.elementFromPoint(event.clientX, event.clientY));
  if (event.pointerType !== "touch" || !isOnButton) return;
  releasedAt = event.timeStamp;
  if (!isRepeat(pressed, event, true)) pressed.click();
}

function onClick(event) {
  const button = event.target.closest("button");
  if (!button || !event.isTrusted) return;
  const byPointer = event.detail > 0;
  const echoesTouch = byPointer && event.timeStamp - releasedAt < REPEAT_MS;
  if (echoesTouch || isRepeat(button, event, byPointer)) {
    event.preventDefault();
    event.stopPropagation();
  }
}

export function steadyTaps() {
  document.addEventListener("click", onClick, true);
  document.addEventListener("pointerdown", (event) => (pressed = event.target.closest("button")));
  document.addEventListener("pointerup", onPointerUp);
  document.addEventListener("contextmenu", (event) => event.preventDefault());
  document.addEventListener("keydown", (event) => event.repeat && event.preventDefault());
}
