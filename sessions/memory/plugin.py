from sessions.turns.plugins import Plugin


class MemoryPlugin(Plugin):
    name = "memory"
