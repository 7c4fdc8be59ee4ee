// Leaves a screen that nobody is using, after a warning that one tap answers.

const WARNING_S = 30;

export function watchIdleness(screen, leave) {
  const idleMs = document.body.dataset.idleSeconds * 1000;
  const warningMs = Math.min(WARNING_S * 1000, idleMs / 2);
  let timers = [];

  function restart() {
    timers.forEach(clearTimeout);
    const warning = screen().querySelector("#idle");
    if (!warning || screen().matches("[data-resting], [data-busy]")) return;
    timers = [setTimeout(() => warning.showModal(), idleMs - warningMs), setTimeout(leave, idleMs)];
  }

  for (const activity of ["pointerdown", "keydown", "click"]) document.addEventListener(activity, restart);
  document.addEventListener("click", (event) => event.target.closest("[data-stay]")?.closest("dialog").close());
  restart();
  return restart;
}
