"""The man page against what the program itself says."""
import html
import re
import shlex
import shutil
import subprocess
import unittest

from support import BUILD, PATIENCE_S, ROOT, ProgramTest

PAGE = ROOT / "man/wavetop.1"


def output(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=PATIENCE_S, **options).stdout


class FreshnessTest(unittest.TestCase):
    def test_the_man_page_is_not_stale(self):
        fresh = output(BUILD / "generate-man", input=(ROOT / "man/wavetop.1.in").read_text(), check=True)
        self.assertTrue(fresh == PAGE.read_text(), "man/wavetop.1 is stale: run `make man`")


@unittest.skipUnless(shutil.which("mandoc"), "needs mandoc")
class ManualTest(ProgramTest):
    def sections(self):
        """The text under each heading or subheading, as mandoc renders it."""
        page = re.split(r"<h[12] .*?>(.*?)</h[12]>", output("mandoc", "-Thtml", PAGE, check=True), flags=re.S)
        text = [" ".join(html.unescape(re.sub(r"<.*?>", "", part, flags=re.S)).split()) for part in page]
        return dict(zip(text[1::2], text[2::2]))

    def test_mandoc_finds_no_fault(self):
        self.assertEqual(output("mandoc", "-Tlint", PAGE, stderr=subprocess.STDOUT), "")

    def test_each_command_has_a_section_with_all_its_options(self):
        sections = self.sections()
        for command in self.commands():
            with self.subTest(command):
                self.assertIn(command, list(sections), "run `make man`")
                described = set(re.findall(r"--[\w-]+", sections[command])) | {"--help"}
                self.assertEqual(set(self.options(command)) - described, set(), "run `make man`")

    def test_each_metric_has_its_source_unit_and_privilege(self):
        sections = self.sections()
        bits = {key: (register, needs) for register, needs, keys in
                re.findall(r"([A-Z]\w+) Activity .*? Needs: (.*?)\. ([a-z0-9_., ]+)", sections["Register bits"])
                for key in keys.replace(",", " ").split()}
        for metric in self.wavetop_json("metrics")["metrics"]:
            key, needs = metric["key"], "root" if metric["needs_root"] else "no privilege"
            if key in bits:
                self.assertEqual((*bits[key], "%"), (metric["source"].split(".")[0], needs, metric["unit"]), key)
            else:
                entry = (f"{key} {metric['help']} Unit: {metric['unit'] or 'none'}. Source: {metric['source']}. "
                         f"Needs: {needs}.").replace("`", "")
                self.assertTrue(entry in sections["METRICS"], f"{key} is missing: run `make man`")

    def test_each_variable_that_the_program_reads_is_named(self):
        read = {name for path in (ROOT / "src").rglob("*.c")
                for name in re.findall(r'getenv\("(\w+)"\)', path.read_text())}
        self.assertIn("NO_COLOR", read)
        self.assertEqual(read - set(re.findall(r"\w+", self.sections()["ENVIRONMENT"])), set())

    def test_the_examples_run(self):
        examples = "".join(re.findall(r"^\.EX\n(.*?)^\.EE", PAGE.read_text(), re.M | re.S))
        lines = [shlex.split(line.removeprefix("sudo "))[1:]
                 for line in examples.replace("\\-", "-").replace("\\(aq", "'").splitlines()]
        self.assertGreater(len(lines), 5)
        # The screen needs a terminal, and the verdict of --check depends on this machine's load.
        for command, *words in (line for line in lines if line and "--check" not in line):
            self.wavetop(command, *["--demo"] * ("--demo" in self.options(command)), *words)
