// The code's keys. A keyboard or a barcode reader types into the same field.

function enter(field, key) {
  field.value = key ? (field.value + key).slice(0, field.maxLength) : field.value.slice(0, -1);
  document.querySelector("#code-echo").textContent = [...field.value].join(" ");
}

export function enableKeypad() {
  document.addEventListener("click", (event) => {
    const key = event.target.closest("button[data-key]");
    if (key) enter(document.querySelector("#code"), key.dataset.key);
  });
  document.addEventListener("keydown", (event) => {
    if (event.target.matches("h1") && event.key.length === 1) document.querySelector("#code")?.focus();
  });
}
