// Leaves a screen that nobody is using, after a warning that one tap answers.
import { hush, speak } from "./speech.js";
import { noteNewScreen } from "./taps.js";

const WARNING_S = 30;

function warn(dialog) {
  dialog.showModal();
  noteNewScreen();
  speak(dialog);
}

function stay(button) {
  button.closest("dialog").close();
  noteNewScreen();
  hush();
}

export function watchIdleness(screen, leave) {
  const idleMs = document.body.dataset.idleSeconds * 1000;
  const warningMs = Math.min(WARNING_S * 1000, idleMs / 2);
  let timers = [];

  function restart() {
    timers.forEach(clearTimeout);
    const warning = screen().querySelector("#idle");
    if (!warning || screen().matches("[data-resting], [data-busy]")) return;
    timers = [setTimeout(warn, idleMs - warningMs, warning), setTimeout(leave, idleMs)];
  }

  for (const activity of ["pointerdown", "keydown", "click"]) document.addEventListener(activity, restart);
  document.addEventListener("click", (event) => event.target.closest("[data-stay]") && stay(event.target));
  restart();
  return restart;
}
