"""The editors of presets, personas, groups and identities."""
