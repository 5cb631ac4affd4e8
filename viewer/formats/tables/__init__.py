"""Tables of text, as spreadsheets save them and as they open them safely."""

from viewer.formats.tables.writing import table_bytes, table_text, write_table

__all__ = ["table_bytes", "table_text", "write_table"]
