"""Queries about the database's own public names, for the SQL prompt."""

VIEWS = "SELECT view_name FROM duckdb_views() WHERE NOT internal AND NOT starts_with(view_name, 'base_') ORDER BY 1"
VOCABULARY = """
    SELECT unnest([table_name, column_name]) AS word FROM duckdb_columns()
    WHERE NOT internal AND NOT starts_with(table_name, 'base_') AND table_name <> 'alembic_version'
    UNION SELECT upper(keyword_name) FROM duckdb_keywords() WHERE keyword_category <> 'unreserved'
    ORDER BY word"""
