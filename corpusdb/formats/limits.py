"""The sizes past which input is refused. All lie well above real use."""

UNITS = 2_000  # in a text, after --split
ENTITIES = 1_000  # in a CF list
LINE_BYTES = 16 << 20
FILE_BYTES = 512 << 20  # after unpacking
SHEET_CELLS = 16_000_000  # from A1 to the last row and column of a worksheet
QUERY_ROWS = 5_000_000
RATING = 1e15  # whatever its sign; the statistics multiply ratings
NESTING = 100  # of JSON, XML, parse trees and mentions
