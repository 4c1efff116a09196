"""SillyTavern, set up to talk to the scripted model and to nothing else."""

import json
import subprocess

import httpx2

from tests.benchmarks.peer import work
from tests.services import free_port, wait_until

VERSION = "1.19.0"


def install(folder):
    package = folder / "node_modules" / "sillytavern"
    if not package.exists():
        folder.mkdir(parents=True, exist_ok=True)
        # It reads its libraries' files only from within its own folder.
        options = ["--install-strategy=shallow", "--ignore-scripts", "--prefix", folder]
        subprocess.run(["npm", "install", *options, f"sillytavern@{VERSION}"], check=True)
    return package


class Tavern:
    name = "SillyTavern"
    box, send_button, newest = "#send_textarea", "#send_but", "#chat .mes:last-child .mes_text"
    is_idle = "() => window.send_but?.offsetParent && !document.body.dataset.generating"
    cookies = ()

    def __init__(self, package, folder, model, lengths):
        self.package, self.folder, self.model, self.lengths = package, folder, model, lengths
        self.url = f"http://127.0.0.1:{free_port()}"

    def __enter__(self):
        home = self.folder / "data" / "default-user"
        self._write(home / "settings.json", json.dumps(self._settings()))
        self._write(home / "worlds" / "Isles.json", json.dumps(work.lorebook()))
        config = {
            "port": int(self.url.rpartition(":")[2]),
            "browserLaunch": {"enabled": False},
            "logging": {"minLogLevel": 2},
            "extensions": {"autoUpdate": False, "models": {"autoDownload": False}},
            "enableDownloadableTokenizers": False,
            "enableServerPluginsAutoUpdate": False,
        }
        self._write(self.folder / "config.yaml", json.dumps(config))
        options = ["--dataRoot", self.folder / "data", "--configPath", self.folder / "config.yaml"]
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                ["node", "server.js", *options], cwd=self.package, stdout=log, stderr=log
            )
        try:
            self._bring_character(home)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()

    def _write(self, path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def _settings(self):
        settings = json.loads((self.package / "default/content/settings.json").read_text())
        settings |= {
            "firstRun": False,
            "main_api": "openai",
            "active_character": f"{work.NAME}.png",
        }
        settings["power_user"] |= {
            "auto_connect": True,
            "auto_load_chat": True,
            "smooth_streaming": False,
        }
        settings["oai_settings"] |= {
            "chat_completion_source": "custom",
            "custom_url": self.model.url,
            "custom_model": self.model.name,
            "custom_include_headers": f"Authorization: Bearer {self.model.key}",
            "stream_openai": True,
            "max_context_unlocked": True,
            "openai_max_context": work.CONTEXT_TOKENS,
        }
        settings["world_info_settings"]["world_info"]["globalSelect"] = ["Isles"]
        settings["extension_settings"]["regex"] = work.scripts()
        return settings

    def _bring_character(self, home):
        with httpx2.Client(base_url=self.url, timeout=60) as client:
            wait_until(lambda: client.get("/"), self.name, 600, ignoring=httpx2.TransportError)
            client.headers["X-CSRF-Token"] = client.get("/csrf-token").json()["token"]
            card = {"avatar": ("card.json", json.dumps(work.card()))}
            client.post("/api/characters/import", files=card, data={"file_type": "json"})
            change = {"avatar": f"{work.NAME}.png", "chat": f"chat-{self.lengths[0]}"}
            client.post("/api/characters/merge-attributes", json=change).raise_for_status()
        for length in self.lengths:
            self._write(home / "chats" / work.NAME / f"chat-{length}.jsonl", work.chat(length))

    def first_address(self):
        return self.url

    def opening(self, length):
        return f"SillyTavern.getContext().openCharacterChat('chat-{length}')"
