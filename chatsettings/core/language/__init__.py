"""The template language, a module a stage: tokens, expressions, templates, rendering."""
