"""HTML and SVG in which every text is escaped unless it is marked as markup."""

from html import escape


class Html(str):
    """Markup, as opposed to text."""


def tag(name: str, *children: object, **attributes: object) -> Html:
    """In an attribute's name "_" stands for "-", and a last one is dropped. Children may be None."""
    given = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"' for key, value in attributes.items()
    )
    return Html(f"<{name}{given}>{joined(*children)}</{name}>")


def joined(*children: object) -> Html:
    return Html(
        "".join(
            each if isinstance(each, Html) else escape(str(each)) for each in children if each is not None
        )
    )


def table(headings: list[str], rows: list[list[object]], numeric: tuple[int, ...] = ()) -> Html:
    """`numeric` columns are set flush right. A column that is empty throughout is left out."""
    used = [column for column in range(len(headings)) if any(row[column] for row in rows)]

    def line(cell: str, row: list[object] | list[str]) -> Html:
        return tag("tr", *(tag(cell, row[at], class_="number" if at in numeric else "text") for at in used))

    return tag("table", tag("thead", line("th", headings)), tag("tbody", *(line("td", row) for row in rows)))
