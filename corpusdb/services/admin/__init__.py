"""Looking into a database, and keeping it sound."""
