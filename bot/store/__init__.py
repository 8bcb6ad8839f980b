"""The database: its schema, its key and every query."""
