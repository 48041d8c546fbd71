import graphlib
import re
import subprocess
import unittest

from support import BUILD, ROOT

# docs/architecture.md has the same table.
MAY_INCLUDE = {
    "base": set(),
    "host": {"base"},
    "sim": {"base"},
    "asicdb": {"base"},
    "metric": {"base"},
    "decode": {"asicdb", "metric"},
    "log": {"metric"},
    "core": {"decode"},
    "analysis": {"log"},
    "output": {"analysis", "decode"},
    "record": {"core", "output"},
    "ui": {"analysis", "decode"},
    "ui/app": {"ui", "record"},
    "ui/screens": {"ui/app"},
    "cli": {"host", "sim", "ui/screens"},
}


def layer_of(path):
    return max((layer for layer in MAY_INCLUDE if f"{path}".startswith(f"{layer}/")), key=len, default=None)


def layers_seen_from(layer):
    return {layer}.union(*(layers_seen_from(below) for below in MAY_INCLUDE[layer]))


def sources():
    found = [(path.relative_to(ROOT / "src"), path.read_text()) for path in (ROOT / "src").rglob("*.[ch]")]
    assert found
    return found


class Layers(unittest.TestCase):
    def test_a_folder_includes_only_those_below_it(self):
        wrong = [f"{path} includes {header}" for path, text in sources()
                 for header in re.findall(r'^#include "(\w+/.*)"', text, re.M)
                 if layer_of(header) not in layers_seen_from(layer_of(path))]
        self.assertEqual(wrong, [])

    def test_no_files_call_each_other_in_a_circle(self):
        objects = [path.with_suffix(".o") for path, _ in sources() if path.suffix == ".c"]
        listing = subprocess.check_output(["nm", "-APg", *objects], cwd=BUILD / "src", text=True)
        symbols = re.findall(r"^(\S+): (\S+) (\w)", listing, re.M)
        home = {name: file for file, name, kind in symbols if kind in "TDRB"}
        self.assertEqual(home["cli_run"], "cli/program.o")
        graph = graphlib.TopologicalSorter()
        for file, name, kind in symbols:
            if kind == "U" and name in home:
                graph.add(home[name], file)
        graph.prepare()  # Raises CycleError, which lists the files, each before the one that it uses.

    def test_one_file_talks_to_ncurses(self):
        users = [path for path, text in sources() if re.search(r"^#include <(\w+/)?n?curses\.h>", text, re.M)]
        self.assertEqual(len(users), 1, users)

    def test_only_the_command_layer_prints_errors_or_exits(self):
        wrong = [str(path) for path, text in sources() if path.parts[0] != "cli" and path.name != "memory.c"
                 and re.search(r"\bstderr\b|(?<!\w)(exit|perror)\(", re.sub(r"/\*.*?\*/", "", text, flags=re.S))]
        self.assertEqual(wrong, [])

    def test_output_goes_to_the_stream_that_it_is_given(self):
        wrong = [str(path) for path, text in sources() if path.parts[0] == "output"
                 and re.search(r"\b(stdout\b|printf\(\"|puts\(|putchar\()", text)]
        self.assertEqual(wrong, [])
