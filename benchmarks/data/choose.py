"""The suite and tasks that the options name."""

from dataclasses import replace

from benchmarks.data.dataset import Suite
from benchmarks.data.own import own_suite
from benchmarks.data.suites import load_suite
from benchmarks.errors import InputError, unknown
from benchmarks.options import DataOptions

_FOR_OWN_DATA = (
    *("text", "label", "test", "validation", "header", "group", "time"),
    *("language", "sheet", "encoding"),
)


def choose(options: DataOptions) -> Suite:
    if (options.suite is None) == (options.data is None):
        raise InputError("Give either suite=NAME or data=FILE. `list suites` shows the names.")
    if options.suite is None:
        suite = own_suite(options.data, **{name: getattr(options, name) for name in _FOR_OWN_DATA})
    elif stray := [name for name in _FOR_OWN_DATA if name in options.model_fields_set]:
        raise InputError(f"{stray[0]}= describes a file of your own, so it goes with data=FILE.")
    else:
        suite = load_suite(options.suite, options.data_dir)
    known = [task.name for task in suite.tasks]
    for name in options.tasks or ():
        if name not in known:
            raise unknown(f"task of {suite.name}", name, known)
    wanted = options.tasks or known
    return replace(suite, tasks=tuple(task for task in suite.tasks if task.name in wanted))
