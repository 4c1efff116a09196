"""Full-text search in English and Chinese, the same on SQLite and PostgreSQL."""
