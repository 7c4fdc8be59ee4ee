// Makes a tremor's taps mean what the person meant.

// A Parkinsonian tremor strikes every 170 to 250 ms, and a quick typist's double digit takes 400.
const TREMOR_MS = 325;
// Someone who is unsure whether a tap took may tap again, when another button lies under the finger.
const SECOND_TAP_MS = 1500;
const NEW_SCREEN_MS = 350; // nobody has read a screen this soon
const SAME_SPOT_PX = 60;
const ECHO_MS = 600; // a browser's own click follows a touch sooner than this

let last = { time: -Infinity }; // the last tap, whether it counted or not
let counted = { time: -Infinity };
let shownAt = -Infinity;
let pressed = null;
let releasedAt = -Infinity;

export function noteNewScreen() {
  shownAt = performance.now();
}

const isNear = (tap, other) => Math.hypot(tap.x - other.x, tap.y - other.y) < SAME_SPOT_PX;
const isWithin = ({ x, y }, box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;

// Each strike extends the wait, so that a whole burst counts once.
const isTremor = (tap) => tap.time - last.time < TREMOR_MS && (tap.button === last.button || isNear(tap, last));

function isMeantForTheScreenBefore(tap) {
  if (tap.time - shownAt < NEW_SCREEN_MS) return true;
  const isSoon = tap.time - counted.time < SECOND_TAP_MS || tap.time - shownAt < SECOND_TAP_MS / 2;
  return isSoon && counted.shownAt < shownAt && (isNear(tap, counted) || isWithin(tap, counted.box));
}

function counts(button, { timeStamp: time, clientX: x, clientY: y }, byPointer) {
  const tap = { time, button, shownAt, box: button.getBoundingClientRect(), ...(byPointer && { x, y }) };
  const isMeant = !isTremor(tap) && !(byPointer && isMeantForTheScreenBefore(tap));
  last = tap;
  if (isMeant) counted = tap;
  return isMeant;
}

// A browser makes no click of a touch that slides or lingers. Here any touch that ends on its button is one.
function onPointerUp(event) {
  const isOnButton = pressed?.contains(document.elementFromPoint(event.clientX, event.clientY));
  if (event.pointerType !== "touch" || !isOnButton) return;
  releasedAt = event.timeStamp;
  if (counts(pressed, event, true)) pressed.click();
}

function onClick(event) {
  const button = event.target.closest("button");
  if (!button || !event.isTrusted) return;
  const byPointer = event.detail > 0;
  const echoesTouch = byPointer && event.timeStamp - releasedAt < ECHO_MS;
  if (echoesTouch || !counts(button, event, byPointer)) {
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
