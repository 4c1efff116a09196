from sessions.turns.plugins import Plugin


class RecallPlugin(Plugin):
    name = "recall"


class KnowledgePlugin(Plugin):
    name = "knowledge"
