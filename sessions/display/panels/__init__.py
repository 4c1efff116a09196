"""HTML and CSS in a message, such as a card's status panel.

`tags` finds them among the Markdown, `elements` and `styles` take out whatever could run or load,
and `frames` wraps the rest so that it reaches nothing outside its own message.
"""
