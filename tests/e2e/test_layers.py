import re
import unittest

from support import ROOT

# docs/architecture.md has the same table.
MAY_INCLUDE = {
    "base": set(),
    "host": {"base"},
    "sim": {"base"},
    "asicdb": {"base"},
    "metric": {"base"},
    "decode": {"base", "metric", "asicdb"},
    "log": {"base", "metric"},
    "core": {"base", "metric", "asicdb", "decode"},
    "analysis": {"base", "metric", "log"},
    "ui": {"base", "metric", "asicdb", "decode", "log", "analysis"},
    "cli": {"base", "host", "sim", "metric", "asicdb", "decode", "log", "core", "analysis", "ui"},
}


def sources():
    found = [(path.relative_to(ROOT / "src"), path.read_text()) for path in (ROOT / "src").rglob("*.[ch]")]
    assert found
    return found


class Layers(unittest.TestCase):
    def test_a_folder_includes_only_those_below_it(self):
        wrong = [f"{path} includes {layer}/" for path, text in sources()
                 for layer in re.findall(r'^#include "(\w+)/', text, re.M)
                 if layer in MAY_INCLUDE and layer not in MAY_INCLUDE[path.parts[0]] | {path.parts[0]}]
        self.assertEqual(wrong, [])

    def test_one_file_talks_to_ncurses(self):
        users = [path for path, text in sources() if re.search(r"^#include <(\w+/)?n?curses\.h>", text, re.M)]
        self.assertEqual(len(users), 1, users)

    def test_only_the_command_layer_prints_errors_or_exits(self):
        wrong = [str(path) for path, text in sources() if path.parts[0] != "cli" and path.name != "memory.c"
                 and re.search(r"\bstderr\b|(?<!\w)(exit|perror)\(", re.sub(r"/\*.*?\*/", "", text, flags=re.S))]
        self.assertEqual(wrong, [])
