// Shows the screens that the server renders, and keeps the one on show up to date.
// It holds nothing of a person: when a screen goes, so does everything about them.
import { watchIdleness } from "./idle.js";
import { carryTyping, enableKeypad } from "./keypad.js";
import { hush, speak } from "./speech.js";
import { noteNewScreen, steadyTaps } from "./taps.js";
import { playVideos } from "./videos.js";

const MEASURING_POLL_MS = 25; // the person is waiting for the verdict
const CHECK_POLL_MS = 100;
const HOME_POLL_MS = 2000;
const ANSWER_MS = 20000;

const screen = () => document.querySelector("main");
let awaited = null; // the request whose screen comes next

const request = (url, options) => fetch(url, { signal: AbortSignal.timeout(ANSWER_MS), ...options });

async function go(url, options) {
  const mine = (awaited = {});
  hush();
  try {
    const html = await (await request(url, options)).text();
    if (awaited === mine) showPage(html, { isAsked: Boolean(options) });
  } catch {
    if (awaited === mine) showOffline();
  }
  if (awaited === mine) awaited = null;
}

function showPage(html, { isAsked }) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const wasAwaited = screen().matches("[data-left], [data-busy]");
  show(page.querySelector("main"), page);
  // A home screen that changes by itself, perhaps at night, stays silent.
  if (isAsked || (wasAwaited && !screen().matches("[data-resting]"))) speak(screen());
}

function show(main, page) {
  const next = document.importNode(main, true);
  document.documentElement.lang = page.documentElement.lang;
  document.title = page.title;
  hush();
  carryTyping(screen(), next);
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

// The answer is this screen's readings, or else the next screen.
// During a check, this is also how the listener knows that the page is open.
async function follow(main) {
  const { watch, left, screen: name } = main.dataset;
  const pollMs = name === "measuring" ? MEASURING_POLL_MS : left ? CHECK_POLL_MS : HOME_POLL_MS;
  while (main.isConnected) {
    try {
      const response = await request(watch);
      const text = await response.text();
      if (!main.isConnected) return;
      if (response.headers.get("Content-Type") === "application/json") display(main, JSON.parse(text));
      else if (!awaited) showPage(text, { isAsked: false });
    } catch {
      if (main.isConnected && !awaited) showOffline();
    }
    await new Promise((resume) => setTimeout(resume, pollMs));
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
  if (screen().dataset.left) navigator.sendBeacon(screen().dataset.left);
  go("/");
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  const body = form.method === "post" ? new URLSearchParams(new FormData(form)) : undefined;
  if (!awaited?.isAnswer) {
    go(form.action, { method: form.method, body });
    awaited.isAnswer = true; // a person's answer overrides a refresh, and a second answer waits for it
  }
});

addEventListener("pagehide", () => screen().dataset.closed && navigator.sendBeacon(screen().dataset.closed));
steadyTaps();
enableKeypad();
animate(screen());
