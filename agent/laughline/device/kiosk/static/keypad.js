// The keys of a code, a name or a password. A keyboard or a barcode reader types into the same field.
import { noteNewScreen } from "./taps.js";

function enter(field, key) {
  const isWithinName = field.name === "name" && /[^ ]$/.test(field.value);
  const character = isWithinName ? key.toLowerCase() : key;
  field.value = key ? (field.value + character).slice(0, field.maxLength) : field.value.slice(0, -1);
  field.scrollLeft = field.scrollWidth;
  document.querySelector("#code-echo").textContent = [...field.value].join(" ");
}

function showMoreKeys(keypad) {
  const all = [...document.querySelectorAll(".keypad")];
  const next = all[(all.indexOf(keypad) + 1) % all.length];
  keypad.hidden = true;
  next.hidden = false;
  next.querySelector("[data-more]").focus({ focusVisible: false });
}

function openKeys(button) {
  const next = document.getElementById(button.dataset.opens);
  button.closest(".keypad").hidden = true;
  next.hidden = false;
  next.querySelector("button").focus({ focusVisible: false });
  noteNewScreen();
}

// A refused password comes back, to be put right. It passes from screen to screen, and no server returns it.
export function carryTyping(from, to) {
  if (!to.matches("[data-keeps-typing]")) return;
  to.typed = from.querySelector("#code")?.value ?? from.typed ?? "";
  const field = to.querySelector("#code");
  if (field) field.value = to.typed;
}

export function enableKeypad() {
  document.addEventListener("click", (event) => {
    const key = event.target.closest("button[data-key]");
    if (key) enter(document.querySelector("#code"), key.dataset.key);
    if (event.target.closest("[data-more]")) showMoreKeys(event.target.closest(".keypad"));
    const opener = event.target.closest("[data-opens]");
    if (opener) openKeys(opener);
  });
  document.addEventListener("keydown", (event) => {
    const field = document.querySelector("#code");
    if (field && event.target.matches("h1") && event.key.length === 1) {
      field.focus();
      field.setSelectionRange(field.value.length, field.value.length);
    }
  });
}
