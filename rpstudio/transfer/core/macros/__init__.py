"""SillyTavern's macros as templates, and back."""
