"""The command line. Each command is a module here, whose docstring is its help."""

import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from benchmarks.errors import InputError, Unavailable, unknown

COMMANDS = {
    "run": "fit models on a suite or on your own file, and rank them",
    "list": "show the models or the suites",
    "audit": "find duplicates, leaks and doubtful labels in a suite or your own file",
    "new": "write the package of a new model family",
    "check": "test that a family's models behave as the harness expects",
    "compare": "say whether two models really differ",
    "ablate": "measure what each preprocessing step is worth to a model",
    "reproduce": "check a paper's claims, under its protocol and without its leaks",
    "stress": "try a model on HateCheck, identities, disguised spelling and other datasets",
    "export": "write the best model, or one that you name, as a folder of its own",
    "predict": "add an exported model's predictions to a file of any length",
    "report": "write the HTML report, print a table for a paper, or explain a model",
    "publish": "merge runs into leaderboards and a static site",
    "store": "show what the store of finished work holds, and prune it",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit status: 0 done; 1 a model or the machine failed; 2 bad input; 130 interrupted."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return _dispatch(list(sys.argv[1:] if arguments is None else arguments))
    except (InputError, Unavailable) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Interrupted. Finished work is kept: the same command goes on.", file=sys.stderr)
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1


def _dispatch(arguments: list[str]) -> int:
    if arguments == ["--version"]:
        print(f"bullybench {version('bullybench')}")
        return 0
    words = [word for word in arguments if word not in ("-h", "--help", "help")]
    if not words:
        print("Usage: bullybench COMMAND [key=value ...]    (or python -m benchmarks ...)\n")
        print("\n".join(f"  {name:<10} {summary}" for name, summary in COMMANDS.items()))
        print("\nTry: bullybench run suite=demo preset=quick\nHelp: bullybench COMMAND --help")
        return 0
    if words[0] not in COMMANDS:
        raise unknown("command", words[0], COMMANDS)
    command = import_module(f"{__name__}.{words[0]}_command")
    if len(words) < len(arguments):
        print(command.__doc__, end="")
        return 0
    return int(command.main(_options(words[1:], getattr(command, "POSITIONAL", None))))


def _options(words: list[str], positional: str | None) -> dict[str, str]:
    """Values stay as typed. A command may take one bare word, under the key `positional`."""
    options: dict[str, str] = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not equals and positional and positional not in options:
            key, value = positional, word
        elif not equals:
            raise InputError(f"Options have the form key=value, which {word!r} doesn't.")
        if key in options:
            raise InputError(f"{key}= is given twice.")
        options[key] = value
    return options
