import re
import shlex
import subprocess

from support import ROOT, WAVETOP, ProgramTest

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def example_arguments(page):
    """What follows `wavetop` in each example, up to a pipe, a redirection or the command that it runs."""
    for language, block in BLOCK.findall(page.read_text()):
        for line in block.replace("\\\n", " ").splitlines() if language == "sh" else []:
            if found := re.match(r"\s*(sudo |\w+=\S+ )*(build/)?wavetop\b(.*)", line):
                lexer = shlex.shlex(re.sub(r"\$\(.*?\)", "x", found[3]), posix=True, punctuation_chars=True)
                lexer.whitespace_split = True
                words = list(lexer)
                ends = [i for i, word in enumerate(words) if word == "--" or set(word) <= set("|&<>;")]
                yield words[:min(ends, default=len(words))]


class Manual(ProgramTest):
    def test_every_example_names_a_command_with_options_that_it_takes(self):
        examples = [(page.name, words) for page in PAGES for words in example_arguments(page)]
        self.assertGreater(len(examples), len(PAGES))
        for page, words in examples:
            with self.subTest(page=page, example=shlex.join(words)):
                # Options are checked in order, so --help is reached only if all before it are good.
                done = subprocess.run([WAVETOP, *words, "--help"], cwd=self.folder, capture_output=True, text=True)
                self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_every_link_leads_to_a_file_and_a_heading(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_the_readme_lists_every_page(self):
        readme = PAGES[0].read_text()
        self.assertEqual([page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme], [])
