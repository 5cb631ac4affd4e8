"""The rules of docs/architecture.md that import-linter does not hold."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

import viewer

ROOT = Path(viewer.__file__).parent
SOURCES = [path for path in ROOT.rglob("*.py") if path.name != "__init__.py"]


def test_no_import_runs_in_a_cycle_lazy_ones_included():
    graph = grimp.build_graph("viewer", exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(graph.modules)


def test_a_folder_holds_few_files():
    assert [
        (folder, count) for folder, count in Counter(path.parent for path in SOURCES).items() if count > 16
    ] == []


def test_a_public_class_name_has_one_meaning():
    trees = [ast.parse(path.read_text("utf-8")) for path in ROOT.rglob("*.py")]
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []


def test_the_architecture_names_files_that_exist():
    text = (ROOT.parent / "docs" / "architecture.md").read_text("utf-8")
    named = re.findall(r"`((?!tests/)\w+/[\w/]+\.py)`", text)
    assert len(named) > 20 and [name for name in named if not (ROOT / name).is_file()] == []
