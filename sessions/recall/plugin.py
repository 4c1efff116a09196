from sessions.turns.plugins import Plugin


class RecallPlugin(Plugin):
    name = "recall"
