"""Unique paths for objects whose names repeat."""


class Paths:
    """Names from the root joined by "/". A repeat gets "[2]", "[3]" and so on, in object order."""

    def __init__(self) -> None:
        self.texts: list[str] = []
        self.numbers: dict[str, int] = {}
        self._repeats: dict[str, int] = {}

    def extend(self, names: list[str], parents: list[int]) -> None:
        texts, numbers, repeats = self.texts, self.numbers, self._repeats
        for name, parent in zip(names, parents, strict=True):
            path = plain = name if parent < 0 else f"{texts[parent]}/{name}"
            while path in numbers:
                repeats[plain] = repeats.get(plain, 1) + 1
                path = f"{plain}[{repeats[plain]}]"
            numbers[path] = len(texts)
            texts.append(path)
