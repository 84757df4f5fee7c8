"""The largest input that is accepted. docs/data.md states each."""

MAX_ROWS = 2_000_000
MAX_CLASSES = 200
MAX_CELL_CHARACTERS = 100_000
MAX_LINE_CHARACTERS = 2_000_000
MAX_WORKBOOK_BYTES = 500_000_000
