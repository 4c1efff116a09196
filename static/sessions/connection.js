// The socket. It reconnects by itself, and its events are hints: `catchUp` asks for what was missed.

import { boot, find } from "./page.js";

const ACCESS_ENDED = 4404;
const PATIENCE_MS = 10000;
const QUIET_MS = 3000;

export class Connection {
  #socket;
  #failures = 0;
  #retry;
  #watchdog;
  #heardAt = 0;
  #pulse = setInterval(() => this.catchUp(), 20000);
  #listening = new AbortController();

  constructor({ onOpen, onFrame }) {
    Object.assign(this, { onOpen, onFrame });
    this.#open();
    const { signal } = this.#listening;
    addEventListener("online", () => this.catchUp(), { signal });
    document.addEventListener("visibilitychange", () => this.catchUp(), { signal });
  }

  close() {
    clearInterval(this.#pulse);
    this.#listening.abort();
    this.#hangUp();
    find("offline").hidden = true;
  }

  send(frame) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(frame));
  }

  catchUp() {
    if (this.#socket.readyState > WebSocket.OPEN) return this.#open();
    this.send({ type: "sync", watching: !document.hidden });
    // A phone that slept keeps a dead socket that still calls itself open.
    this.#watchdog ??= setTimeout(() => this.#open(), PATIENCE_MS);
  }

  catchUpIfQuiet() {
    if (performance.now() - this.#heardAt > QUIET_MS) this.catchUp();
  }

  #hangUp() {
    clearTimeout(this.#retry);
    this.#calm();
    delete document.body.dataset.connected;
    if (!this.#socket) return;
    this.#socket.onopen = this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
  }

  #open() {
    this.#hangUp();
    const origin = location.origin.replace("http", "ws");
    const socket = new WebSocket(`${origin}${boot.socket}?revision=${boot.revision}`);
    socket.onopen = () => {
      this.#failures = 0;
      find("offline").hidden = true;
      document.body.dataset.connected = "";
      this.send({ type: "sync", watching: !document.hidden });
      this.onOpen();
    };
    socket.onmessage = ({ data }) => {
      this.#calm();
      this.#heardAt = performance.now();
      this.onFrame(JSON.parse(data));
    };
    socket.onclose = ({ code }) => {
      delete document.body.dataset.connected;
      if (code === ACCESS_ENDED) return location.assign(boot.chats);
      find("offline").hidden = this.#failures === 0;
      const wait = Math.min(250 * 2 ** this.#failures++, 8000) * (0.5 + Math.random());
      this.#retry = setTimeout(() => this.#open(), wait);
    };
    this.#socket = socket;
  }

  #calm() {
    clearTimeout(this.#watchdog);
    this.#watchdog = null;
  }
}
