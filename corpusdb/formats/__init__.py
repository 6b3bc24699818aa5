"""Files to model values and back, with one module per format."""

FORMATS = ("jsonl", "table", "grid", "webnlg", "conllu", "conll2012")
EXPORTS = ("jsonl", "csv", "tsv", "xlsx")
