"""`make install`, `uninstall` and `dist`, with the program that is already built. .ci/package does the rest."""
import shutil
import subprocess
import tarfile

from support import BUILD, PATIENCE_S, ROOT, ProgramTest


class InstallTest(ProgramTest):
    def make(self, *args, folder=ROOT):
        env = {name: self.env[name] for name in ("PATH", "HOME") if name in self.env}
        # `-o all`: this make does not know the flags that the program was built with.
        done = subprocess.run(["make", "-C", folder, "-o", "all", *args], env=env, umask=0o077, capture_output=True,
                              text=True, timeout=PATIENCE_S)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_install_fills_the_prefix_and_uninstall_takes_only_that_away(self):
        stage = self.folder / "a stage"
        variables = (f"BUILD={BUILD}", f"DESTDIR={stage}", "PREFIX=/opt/R&D 100%")
        prefix = stage / "opt/R&D 100%"
        self.make("install", *variables)
        self.make("install", *variables)
        self.assertEqual(subprocess.check_output([prefix / "bin/wavetop", "--version"], text=True),
                         self.wavetop("--version").stdout)
        for path in ("man/man1/wavetop.1", "bash-completion/completions/wavetop", "zsh/site-functions/_wavetop",
                     "fish/vendor_completions.d/wavetop.fish", "doc/wavetop/dist/prometheus/dashboard.json"):
            self.assertTrue((prefix / "share" / path).is_file(), path)
        self.assertEqual([path for path in prefix.rglob("*") if not path.stat().st_mode & 0o004], [])
        self.assertIn('\nExecStart="/opt/R&D 100%%/bin/wavetop" log ',
                      (prefix / "lib/systemd/system/wavetop.service").read_text())

        (prefix / "bin/other").touch()
        self.make("uninstall", *variables)
        left = [path.name for path in stage.rglob("*") if path.is_file() or "wavetop" in path.name]
        self.assertEqual(left, ["other"])

    def test_the_guides_and_examples_keep_their_places_so_that_links_hold(self):
        self.make("install", f"BUILD={BUILD}", f"PREFIX={self.folder}")
        files = [path.relative_to(ROOT) for top in ("docs", "dist") for path in (ROOT / top).rglob("*.*")]
        self.assertTrue(files)
        self.assertEqual([path for path in files if not (self.folder / "share/doc/wavetop" / path).is_file()], [])

    def test_a_tarball_made_without_git_holds_the_sources_and_nothing_built(self):
        shutil.copytree(ROOT, self.folder / "tree", symlinks=True,
                        ignore=lambda folder, names: [".git", ".tools", *(n for n in names if n.startswith("build"))]
                        if folder == str(ROOT) else [])
        for _ in range(2):
            self.make("dist", folder=self.folder / "tree")
        release = self.wavetop("--version").stdout.strip().replace(" ", "-")
        with tarfile.open(self.folder / f"tree/build/{release}.tar.gz") as tarball:
            modes = {member.name.removeprefix(f"{release}/"): member.mode for member in tarball}
        self.assertEqual((modes["Makefile"], modes["debian/rules"], modes["src/cli/main.c"]), (0o644, 0o755, 0o644))
        self.assertEqual([name for name in modes if name.startswith("build")], [])

    def test_the_debian_package_has_the_programs_version(self):
        version = self.wavetop("--version").stdout.split()[1]
        self.assertTrue((ROOT / "debian/changelog").read_text().startswith(f"wavetop ({version})"))
