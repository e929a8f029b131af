"""Which Python files a study rests on."""

import gc
import itertools
import sys
import types

from workbench.hosts.operator import python_files


def test_they_are_listed_while_another_thread_imports(toy):
    """A garbage collection is where that thread gets its turn."""
    operator = toy.space().operator
    expected, names, added = python_files(operator), itertools.count(), []

    def import_something(_phase, _info):
        added.append(f"imported_meanwhile_{next(names)}")
        sys.modules[added[-1]] = types.ModuleType(added[-1])

    thresholds = gc.get_threshold()
    gc.collect()  # This empties the free lists, so that new tuples count towards the next collection.
    gc.callbacks.append(import_something)
    gc.set_threshold(10)
    try:
        listed = python_files(operator)
    finally:
        gc.set_threshold(*thresholds)
        gc.callbacks.remove(import_something)
        for name in added:
            del sys.modules[name]
    assert listed == expected != []
