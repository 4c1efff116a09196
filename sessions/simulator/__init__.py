"""Draws a day in the life of a character, as the real speaking rules would play it."""
