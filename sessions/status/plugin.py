from sessions.turns.plugins import Plugin


class StatusPlugin(Plugin):
    name = "status"
