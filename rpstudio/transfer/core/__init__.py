"""Reads and writes the files that people bring and take away."""
