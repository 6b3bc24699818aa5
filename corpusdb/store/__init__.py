"""The database: its schema, its connections, and every statement that reads or writes it."""
