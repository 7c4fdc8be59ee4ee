// Reads a screen aloud. The server makes the sound, since a Pi's browser has no voices.

let audio = null;
let current = null; // what is being said, or is about to be

export function hush() {
  current?.source?.stop();
  current = null;
}

function wording(part, buttonsWord) {
  const texts = (selector) =>
    [...part.querySelectorAll(selector)].filter((each) => each.checkVisibility()).map((each) => each.innerText.trim());
  const buttons = texts("button:not([data-key], [data-opens])");
  const sentences = [...texts(".step span, h1, h2, p:not(.step), li"), ...(buttons.length ? [buttonsWord, ...buttons] : [])];
  return sentences.filter(Boolean).map((text) => (/[.?!:…]$/.test(text) ? text : `${text}.`)).join(" ");
}

export async function speak(part) {
  const { speech, buttons } = part.closest("main").dataset;
  const text = speech && (part.dataset.say ?? wording(part, buttons));
  hush();
  if (!text) return;
  const mine = (current = {});
  try {
    audio ??= new AudioContext();
    const response = await fetch(speech, { method: "POST", body: new URLSearchParams({ text }) });
    const buffer = await audio.decodeAudioData(await response.arrayBuffer());
    await audio.resume();
    if (current !== mine) return;
    mine.source = new AudioBufferSourceNode(audio, { buffer });
    mine.source.connect(audio.destination);
    mine.source.start();
  } catch {
    // The words are on the screen all the same.
  }
}
