"""Unique paths for objects whose names repeat."""


def unique_paths(names: list[str], parents: list[int]) -> list[str]:
    """Names from the root joined by "/". A repeat gets "[2]", "[3]" and so on, in object order."""
    paths: list[str] = []
    repeats: dict[str, int] = {}
    for name, parent in zip(names, parents, strict=True):
        path = plain = name if parent < 0 else f"{paths[parent]}/{name}"
        while path in repeats:
            repeats[plain] += 1
            path = f"{plain}[{repeats[plain]}]"
        repeats[path] = 1
        paths.append(path)
    return paths
