from sessions.turns.plugins import Plugin


class ToolsPlugin(Plugin):
    name = "tools"
