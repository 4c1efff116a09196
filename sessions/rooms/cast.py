"""Which characters are in a chat, and how they take turns."""

MOST_CHARACTERS = 30
