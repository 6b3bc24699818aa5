"""Files to model values and back, with one module per format.

A format is a module of this package that is named in `FORMATS` and has these functions:

- `recognise(head: list[str]) -> bool` says whether a file that begins with these lines is of the format.
  Parquet has no lines and any file would pass for plain text, so these two lack it.
- `read(source: Source, intake: Intake) -> None` hands what the file holds to the intake.
"""

# The values of --from, in the order in which a file is tried against them: the least distinctive last.
# Each has the name of its module, so that a command that reads no file imports no reader.
FORMATS = {
    "answers": "pages.answers",
    "clusters": "conll.clusters",
    "deepnlg": "deepnlg",
    "jsonl": "jsonl",
    "webnlg": "webnlg",
    "conll2012": "conll.conll2012",
    "conllu": "conll.conllu",
    "table": "tables.table",
    "grid": "grid",
    "parquet": "tables.parquet",
    "text": "prose.text",
}
LAYOUTS = ("sentences", "lines", "prose")  # of plain text
EXPORTS = ("jsonl", "csv", "tsv", "xlsx")
