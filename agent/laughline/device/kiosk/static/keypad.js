// The keys of a code or a name. A keyboard or a barcode reader types into the same field.

function enter(field, key) {
  const startsWord = /(^| )$/.test(field.value);
  const character = startsWord ? key : key.toLowerCase();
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

export function enableKeypad() {
  document.addEventListener("click", (event) => {
    const key = event.target.closest("button[data-key]");
    if (key) enter(document.querySelector("#code"), key.dataset.key);
    if (event.target.closest("[data-more]")) showMoreKeys(event.target.closest(".keypad"));
  });
  document.addEventListener("keydown", (event) => {
    const field = document.querySelector("#code");
    if (field && event.target.matches("h1") && event.key.length === 1) {
      field.focus();
      field.setSelectionRange(field.value.length, field.value.length);
    }
  });
}
