// The socket. It reconnects by itself, and its events are hints: `catchUp` asks for what was missed.

import { boot, find } from "./page.js";

const ACCESS_ENDED = 4404;
const PATIENCE_MS = 10000;

export class Connection {
  #socket;
  #failures = 0;
  #retry;
  #watchdog;

  constructor({ revision, onOpen, onFrame }) {
    Object.assign(this, { revision, onOpen, onFrame });
    this.#open();
    setInterval(() => this.catchUp(), 20000);
    addEventListener("online", () => this.catchUp());
    document.addEventListener("visibilitychange", () => this.catchUp());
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

  #open() {
    clearTimeout(this.#retry);
    this.#calm();
    if (this.#socket) {
      this.#socket.onclose = this.#socket.onmessage = null;
      this.#socket.close();
    }
    const origin = location.origin.replace("http", "ws");
    const socket = new WebSocket(`${origin}${boot.socket}?revision=${this.revision()}`);
    socket.onopen = () => {
      this.#failures = 0;
      find("offline").hidden = true;
      document.body.dataset.connected = "";
      this.send({ type: "sync", watching: !document.hidden });
      this.onOpen();
    };
    socket.onmessage = ({ data }) => {
      this.#calm();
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
