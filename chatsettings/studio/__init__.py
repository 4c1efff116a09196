"""Chat settings in the studio: the editor, the rehearsal bench, recipes and the assistant."""
