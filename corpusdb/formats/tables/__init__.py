"""CSV, TSV, xlsx and Parquet, read and written as rows of cells."""
