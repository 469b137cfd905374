"""Pages, fragments and reports."""
