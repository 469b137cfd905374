"""Every bound on an upload. `docs/using/uploads.md` states them for users."""

KB, MB = 2**10, 2**20

MAX_BYTES = 1024 * MB
MAX_UNPACKED_BYTES = 2048 * MB
MAX_DOCUMENT_BYTES = 256 * MB
"""The limit for JSON and .npz files, which are held in memory. Other formats are streamed."""
MAX_EMPTY_CELLS = 5_000_000
"""The most empty cells within the used range of a small workbook's sheet."""
MAX_ROW_BYTES = 4 * MB
MAX_DISPLAY_BYTES = 256 * KB

MAX_ROWS = 5_000_000
MAX_COLUMNS = 4_000
MAX_CLASSES = 1_000
MAX_MODELS = 32
MAX_NESTING = 16
MAX_NAME_LENGTH = 256
"""The most characters in the name of a class, a model or a column, or in an id."""

# How much is in memory at a time. These bound no upload.
BATCH_BYTES = 4 * MB
LATER_BATCH_BYTES = 96 * KB
"""The first batch is large, to show the layout. Later ones fit in the processor's cache."""
BATCH_CELLS, BATCH_ROWS, FEWEST_BATCH_ROWS = 2_000_000, 50_000, 400


def later_batch_bytes(row_bytes: int) -> int:
    """Wide rows get larger batches, since each column of a batch has a fixed cost."""
    return min(max(LATER_BATCH_BYTES, FEWEST_BATCH_ROWS * row_bytes), BATCH_BYTES)


def in_units(size: int) -> str:
    return f"{size // MB:,} MB" if size >= MB else f"{size / KB:g} KB"
