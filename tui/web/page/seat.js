// textual.js draws the terminal and opens its websocket. This script tells it where to connect,
// and says what has happened when the connection ends.
"use strict";

const RETRY_MILLISECONDS = 1500;
const link = location.pathname.replace(/\/$/, "");
const terminal = document.getElementById("terminal");
const again = document.getElementById("again");

function tell(text) {
  document.getElementById("words").textContent = text;
  document.body.classList.add("ended");
  document.activeElement.blur();
}

async function reloadWhenReachable() {
  const answer = await fetch(link).catch(() => null);
  if (answer?.ok) {
    location.reload();
  } else {
    setTimeout(reloadWhenReachable, RETRY_MILLISECONDS);
  }
}

// textual.js keeps its socket to itself, so this is the only way to listen to it.
window.WebSocket = class extends WebSocket {
  constructor(url) {
    super(url);
    let told = false;
    this.addEventListener("message", ({ data }) => {
      if (typeof data === "string") {
        const [, goodbye] = JSON.parse(data);
        told = true;
        tell(goodbye.text);
        again.hidden = goodbye.finished;
      }
    });
    this.addEventListener("close", () => {
      if (!told) {
        tell("The connection was lost. Your work is saved, and this page will reconnect by itself.");
        setTimeout(reloadWhenReachable, RETRY_MILLISECONDS);
      }
    });
  }

  send(data) {
    if (this.readyState === this.OPEN) {
      super.send(data);
    }
  }
};

// Choose the largest letters with which the whole console fits the window.
function fontSize() {
  const fitting = Math.min(innerWidth / (0.6 * 84), innerHeight / (1.35 * 26));
  return Math.max(9, Math.min(16, Math.floor(fitting)));
}

function takeKeys() {
  if (!document.body.classList.contains("ended")) {
    terminal.querySelector("textarea")?.focus();
  }
}

const startTerminal = window.onload;
window.onload = async () => {
  history.replaceState(null, "", location.pathname); // textual.js would act on a query
  terminal.dataset.sessionWebsocketUrl = `${location.origin.replace("http", "ws")}${link}/ws`;
  terminal.dataset.fontSize = fontSize();
  // The terminal measures its letters once, so the font has to be there first.
  await document.fonts.load('16px "Roboto Mono"').catch(() => null);
  startTerminal();
  takeKeys();
};
document.addEventListener("click", takeKeys);
again.addEventListener("click", () => location.reload());
