import graphlib

import grimp


def test_no_module_imports_itself_by_any_way():
    """Imports inside functions count, and so do those for type checking."""
    graph = grimp.build_graph("tracegraph", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert set(graphlib.TopologicalSorter(imports).static_order()) == graph.modules
