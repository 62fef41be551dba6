from graphlib import TopologicalSorter

import pytest

grimp = pytest.importorskip("grimp", reason="it comes with import-linter, in the dev extra")


def test_no_circle_of_imports_runs_through_a_packages_own_file():
    graph = grimp.build_graph("gitkb", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # A circle raises an error that lists its files.
    assert order.index("gitkb.api") < order.index("gitkb")
