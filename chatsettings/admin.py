from chatsettings import syntaxes  # noqa: F401
