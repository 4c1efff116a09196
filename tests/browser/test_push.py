import json

import pytest
from playwright.sync_api import expect

from sessions.push.models import Device
from tests.sessions.push.test_push import KEYS
from tests.waiting import wait_until

pytestmark = pytest.mark.browser

#: A real subscription would be made with the browser maker's own service.
PUSH_MANAGER = """
const unsubscribe = async () => sessionStorage.clear();
const subscription = { toJSON: () => (SUBSCRIPTION), unsubscribe };
PushManager.prototype.subscribe = async () => ((sessionStorage.on = 1), subscription);
PushManager.prototype.getSubscription = async () => (sessionStorage.on ? subscription : null);
""".replace("SUBSCRIPTION", json.dumps({"endpoint": "https://push.example/1", "keys": KEYS}))


def test_opting_in_being_notified_and_opting_out(site, open_page, ming):
    page = open_page(ming, "about:blank", permissions=["notifications"])
    page.add_init_script(PUSH_MANAGER)
    page.goto("/notifications/")
    switch, preview = page.get_by_label("Notify me"), page.get_by_label("Show who wrote")
    switch.check()
    expect(page.locator("output")).to_contain_text("are on")
    assert not Device.objects.get().shows_text
    preview.check()
    wait_until(Device.objects.filter(shows_text=True).exists)
    page.reload()
    expect(preview).to_be_enabled()
    expect(preview).to_be_checked()

    tools, workers, shown = page.context.new_cdp_session(page), [], []
    tools.on(
        "ServiceWorker.workerRegistrationUpdated",
        lambda news: workers.extend(news["registrations"]),
    )
    tools.send("ServiceWorker.enable")
    # Chromium's own log. Asking getNotifications() can drop one that is just about to be shown.
    tools.on(
        "BackgroundService.backgroundServiceEventReceived",
        lambda news: shown.append(news["backgroundServiceEvent"]["eventMetadata"]),
    )
    tools.send("BackgroundService.startObserving", {"service": "notifications"})
    tools.send("BackgroundService.setRecording", {"service": "notifications", "shouldRecord": True})
    wait_until(lambda: page.wait_for_timeout(20) or workers)
    news = json.dumps({"title": "Wren", "body": "Tea?", "url": "/chats/"})
    pushed = {"origin": site.url, "registrationId": workers[0]["registrationId"], "data": news}
    tools.send("ServiceWorker.deliverPushMessage", pushed)
    wait_until(lambda: page.wait_for_timeout(20) or shown, "the notification")
    assert {each["key"]: each["value"] for each in shown[0]} == {"Title": "Wren", "Body": "Tea?"}

    switch.uncheck()
    expect(page.locator("output")).to_contain_text("are off")
    assert not Device.objects.exists()


def test_the_site_can_be_installed(open_page, ming):
    page = open_page(ming)
    tools = page.context.new_cdp_session(page)
    manifest = tools.send("Page.getAppManifest")
    assert (manifest["errors"], json.loads(manifest["data"])["display"]) == ([], "standalone")
