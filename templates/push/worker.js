{% load static %}// Shows notifications, and opens the chat behind one. It handles no requests and caches nothing.

self.addEventListener("install", () => self.skipWaiting());

self.addEventListener("push", (event) => {
  const { title, body, url } = event.data.json();
  // One for each chat: a newer message takes the place of the last.
  const options = { body, tag: url, renotify: true, icon: "{% static 'push/icon-192.png' %}" };
  event.waitUntil(self.registration.showNotification(title, options));
});

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(show(new URL(event.notification.tag, self.location)));
});

async function show(chat) {
  const pages = await self.clients.matchAll({ type: "window", includeUncontrolled: true });
  const open = pages.find((page) => new URL(page.url).pathname === chat.pathname);
  return open ? open.focus() : self.clients.openWindow(chat);
}
