"""Behind sudo, files and commands are the user's. sudo is imitated by the variables that it sets."""
import os
import pwd
import socket
import subprocess
import unittest

from support import ProgramTest

QUICK = ("--demo", "-i", "50ms")


@unittest.skipUnless(os.geteuid() == 0, "needs root")
class SudoTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.user = pwd.getpwnam("nobody")
        self.folder.chmod(0o777)
        self.env |= {"SUDO_UID": str(self.user.pw_uid), "SUDO_GID": str(self.user.pw_gid)}

    def test_the_command_runs_as_the_user(self):
        done = self.wavetop("log", *QUICK, "-o", "logs/", "--", "sh", "-c", "id; echo $HOME $USER $SUDO_UID")
        self.assertEqual(done.stdout,
                         subprocess.check_output(["id", "nobody"], text=True) + f"{self.user.pw_dir} nobody\n")

    def test_the_command_finds_the_users_wayland_display(self):
        runtime = self.folder / "run"
        runtime.mkdir()
        with socket.socket(socket.AF_UNIX) as display:
            display.bind(str(runtime / "wayland-7"))
        for path in (runtime, runtime / "wayland-7"):
            os.chown(path, self.user.pw_uid, self.user.pw_gid)
        self.env.pop("WAYLAND_DISPLAY", None)
        done = self.wavetop("log", *QUICK, "--", "printenv", "WAYLAND_DISPLAY", env={"XDG_RUNTIME_DIR": str(runtime)})
        self.assertEqual(done.stdout, "wayland-7\n")

    def test_every_file_and_folder_belongs_to_the_user(self):
        self.wavetop("log", *QUICK, "--count", 3, "-o", "a.csv", "--prometheus", "a.prom", "--on-hang", "deep/hangs")
        self.wavetop("log", *QUICK, "-o", "logs/", "--", "true")
        self.wavetop("report", "a.csv", "--html", "a.html", "--trace", "a.trace")
        self.wavetop("waves", "--demo=hang", "--save", "waves.json")
        self.wavetop("info", "--demo", "--bundle", "bundle")
        made = list(self.folder.rglob("*"))
        self.assertGreater(len(made), 12)
        self.assertEqual([path for path in made if path.lstat().st_uid != self.user.pw_uid], [])

    def test_a_place_where_only_root_may_write_is_refused(self):
        (self.folder / "roots").mkdir(0o770)
        done = self.wavetop("log", *QUICK, "--count", 1, "-o", "roots/a.csv", status=1)
        self.assertIn("Permission denied: under sudo", done.stderr)
        self.assertEqual(list((self.folder / "roots").iterdir()), [])
