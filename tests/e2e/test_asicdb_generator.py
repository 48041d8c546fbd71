"""A chip is added by editing data alone, and a slip in that data stops the build."""
import json
import shutil
import subprocess

from support import BUILD, PATIENCE_S, ROOT, ProgramTest


class GeneratorTest(ProgramTest):
    def generate(self, **changes):
        data = shutil.copytree(ROOT / "asicdb", self.folder / "asicdb", dirs_exist_ok=True)
        chips = json.loads((data / "chips.json").read_text())
        chips.append(chips[-1] | {"name": "newchip", "isa": "gfx1209", "gc": "12.0.9"} | changes)
        (data / "chips.json").write_text(json.dumps(chips))
        return subprocess.run([(BUILD / "gen/asicdb-generator").resolve()], cwd=data, capture_output=True, text=True,
                              timeout=PATIENCE_S)

    def test_an_entry_is_enough_for_a_new_chip(self):
        done = self.generate()
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertTrue('"newchip", .isa = "gfx1209", .gc_version = ASIC_VERSION(12, 0, 9)' in done.stdout)

    def test_a_slip_is_named(self):
        for change, word in (({"sets": ["gc_13"]}, "gc_13"), ({"gc": "12.0"}, "newchip"), ({"driver": "x9"}, "x9")):
            done = self.generate(**change)
            self.assertEqual(done.returncode, 1)
            self.assertIn(word, done.stderr)
