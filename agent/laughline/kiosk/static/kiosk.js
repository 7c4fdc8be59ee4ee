// Shows the screens that the server renders, and keeps the one on show up to date.
// It holds nothing of a person: when a screen goes, so does everything about them.
import { watchIdleness } from "./idle.js";
import { enableKeypad } from "./keypad.js";
import { noteNewScreen, steadyTaps } from "./taps.js";
import { playVideos } from "./videos.js";

const CHECK_POLL_MS = 150;
const HOME_POLL_MS = 2000;
const ANSWER_MS = 20000;

const screen = () => document.querySelector("main");
let awaited = null; // the request whose screen comes next

const request = (url, options) => fetch(url, { signal: AbortSignal.timeout(ANSWER_MS), ...options });

async function go(url, { then, ...options } = {}) {
  const mine = (awaited = {});
  try {
    let response = await request(url, options);
    if (response.headers.get("Content-Disposition")) {
      await download(response);
      response = await request(then);
    }
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (awaited === mine) show(page.querySelector("main"), page);
  } catch {
    if (awaited === mine) showOffline();
  }
  if (awaited === mine) awaited = null;
}

async function download(response) {
  const link = document.createElement("a");
  link.download = response.headers.get("Content-Disposition").split("filename=")[1];
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  URL.revokeObjectURL(link.href);
}

function show(main, page) {
  const next = document.importNode(main, true);
  document.documentElement.lang = page.documentElement.lang;
  document.title = page.title;
  screen().replaceWith(next);
  next.querySelector("h1").focus();
  noteNewScreen();
  restartIdleness();
  animate(next);
}

function showOffline() {
  const offline = screen().querySelector("#offline");
  if (offline) show(offline.content.querySelector("main"), document);
}

function animate(main) {
  const video = main.querySelector("video");
  if (video) playVideos(video, () => go(video.dataset.unplayable, { method: "POST" }));
  if (main.dataset.watch) follow(main);
}

// During a check, this is also how the listener knows that the page is open.
async function follow(main) {
  const { watch, refresh, key, cancel } = main.dataset;
  while (main.isConnected) {
    const readings = await request(watch).then((response) => response.json()).catch(() => null);
    if (!main.isConnected) return;
    if (readings && readings.key === key) display(main, readings);
    else if (!awaited) await go(refresh);
    await new Promise((resume) => setTimeout(resume, cancel ? CHECK_POLL_MS : HOME_POLL_MS));
  }
}

function display(main, readings) {
  for (const gauge of main.querySelectorAll("[data-gauge]")) {
    gauge.style.setProperty("--value", readings[gauge.dataset.gauge]);
    if (gauge.ariaValueNow) gauge.ariaValueNow = readings[gauge.dataset.gauge];
  }
  for (const element of main.querySelectorAll("[data-text]")) {
    const text = String(readings[element.dataset.text]);
    if (element.textContent !== text) element.textContent = text; // or a screen reader would repeat it
  }
}

const restartIdleness = watchIdleness(screen, () => {
  if (screen().dataset.cancel) navigator.sendBeacon(screen().dataset.cancel);
  go("/");
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  const body = form.method === "post" ? new URLSearchParams(new FormData(form)) : undefined;
  if (!awaited?.isAnswer) {
    go(form.action, { method: form.method, body, then: form.dataset.then });
    awaited.isAnswer = true; // a person's answer overrides a refresh, and a second answer waits for it
  }
});

addEventListener("pagehide", () => screen().dataset.closed && navigator.sendBeacon(screen().dataset.closed));
steadyTaps();
enableKeypad();
animate(screen());
