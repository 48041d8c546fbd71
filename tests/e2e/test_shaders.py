"""Which shader a wave runs, code objects, and `profile`."""
import json
import os
import signal
import subprocess
from pathlib import Path

from support import FIXTURES, PATIENCE_S, WAVETOP, ProgramTest

KERNELS = FIXTURES / "shaders/kernels.hsaco"


class ShadersTest(ProgramTest):
    def symbols(self, *args):
        return {group["symbol"] for group in self.wavetop_json("waves", *args)["groups"]}

    def test_a_ring_and_its_buffer_name_the_same_shader(self):
        env = self.machine("renoir:hang").env
        capture = self.wavetop_json("waves", "gfx", env=env)
        (shader,) = capture["shaders"]
        self.assertEqual((shader["stage"], shader["launch"]["job"]), ("pixel", "running"))
        for group in capture["groups"]:
            self.assertEqual(int(shader["start"], 16) + int(group["offset"], 16), int(group["pc"], 16))
        packet = int(shader["launch"]["address"], 16)
        buffer = f"3@{packet & ~0xfff:#x}.{(packet & 0xfff) + 12:#x}"
        self.assertEqual(self.wavetop_json("waves", buffer, env=env)["shaders"][0]["start"], shader["start"])
        self.assertEqual(self.wavetop_json("waves", "none", env=env)["shaders"], [])
        self.assertIn("3@0x1000 is not mapped", self.wavetop("waves", "3@0x1000.0x10", env=env).stderr)

    def test_umrs_user_queue_shows_the_dispatch_and_a_capture_keeps_it(self):
        live = self.wavetop("--demo=compute", "--user-queue", "kfd,comm=python3,queue=0", "--waves", "uq",
                            "--code-object", KERNELS, "--save", "w.json").stdout
        for text in (live, self.wavetop("waves", "--from", "w.json").stdout):
            for part in ("compute shader train at 8@", "88 bytes", "grid 1048576 x 1 x 1 in work-groups of 256",
                         "00100000 3f000000", "COMPUTE_PGM_RSRC1"):
                self.assertIn(part, text)

    def test_a_saved_capture_is_named_later_by_a_path_or_a_uri(self):
        self.wavetop("waves", "--demo=compute", "--save", "w.json")
        self.assertEqual(self.symbols("--from", "w.json"), {None})
        code = KERNELS.read_bytes()
        (self.folder / "a b").write_bytes(bytes(4096) + code + bytes(99))
        for uri in (KERNELS, "a b", f"file://{self.folder}/a%20b#offset=0x1000&size={len(code)}"):
            self.assertEqual(self.symbols("--from", "w.json", "--code-object", uri), {"train"})

    def test_a_code_object_is_read_from_a_processs_memory(self):
        holder = ("import ctypes, sys; code = ctypes.create_string_buffer(open(sys.argv[1], 'rb').read());"
                  "ctypes.CDLL(None).prctl(0x59616d61, ctypes.c_long(-1), 0, 0, 0);"  # PR_SET_PTRACER: anyone
                  "print(ctypes.addressof(code), flush=True); sys.stdin.read()")
        with subprocess.Popen(["python3", "-c", holder, KERNELS], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as program:
            uri = f"memory://{program.pid}#offset={int(program.stdout.readline()):#x}&size={KERNELS.stat().st_size}"
            self.assertEqual(self.symbols("--demo=compute", "--code-object", uri), {"train"})

    def test_a_bad_code_object_is_explained_and_a_damaged_one_is_used_as_far_as_it_goes(self):
        for content, status, words in ((b"", 1, "is empty"), (b"text", 1, "not an AMDGPU ELF"),
                                       (KERNELS.read_bytes()[:100], 1, "at byte 100"),
                                       (KERNELS.read_bytes()[:1000], 0, "at byte 1000")):
            (self.folder / "k").write_bytes(content)
            done = self.wavetop("waves", "--demo=compute", "--code-object", "k", status=status)
            self.assertIn(words, done.stderr)
            self.assertEqual("train+0x20" in done.stdout, status == 0)
        self.assertIn("none of the waves' code", self.wavetop("waves", "--demo=hang", "--code-object", KERNELS).stderr)
        self.wavetop("waves", "--code-object", "memory://1", status=2)


class ProfileTest(ProgramTest):
    def test_json_ranks_instructions_within_their_shader_and_nothing_is_written(self):
        machine = self.machine("renoir:rocm")
        profile = self.wavetop_json("profile", "--duration", "300ms", "--code-object", KERNELS, env=machine.env)
        shares = [row["pct"] for row in profile["instructions"]]
        self.assertEqual(shares, sorted(shares, reverse=True))
        self.assertAlmostEqual(sum(shares), 100, delta=0.01)
        self.assertEqual(sum(row["samples"] for row in profile["instructions"]), profile["samples"])
        self.assertEqual([shader["symbol"] for shader in profile["shaders"]], ["train"])
        self.assertEqual(machine.audit()["cards"][0]["writes"], 0)

    def test_text_and_folded_stacks_say_that_they_are_simulated(self):
        words = ("profile", "--demo=compute", "--duration", "200ms")
        self.assertRegex(self.wavetop(*words).stdout, r"^Waves spend \d+% of their time at .*\nSIMULATED")
        self.assertRegex(self.wavetop(*words, "--folded").stdout,
                         r"\A(SIMULATED;VMID 8;compute shader 0x\w+;\+0x\w+ [^;]+;[^;]+ \d+\n)+\Z")

    def test_a_signal_among_halts_gives_the_profile_so_far_and_leaves_nothing_halted(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            machine = self.machine("renoir:rocm")
            with subprocess.Popen([WAVETOP, "profile", "--halt", "--duration", "1h", "--json"], stdout=subprocess.PIPE,
                                  env=self.env | machine.env,
                                  preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as program:
                self.addCleanup(program.kill)
                self.wait_until(lambda: has_reaped_a_child(program.pid), "the first halt")
                os.kill(program.pid, number)
                profile = json.loads(program.communicate(timeout=PATIENCE_S)[0])
            self.assertGreater(profile["halts"], 0)
            self.assertEqual(machine.audit()["cards"][0]["halted_waves"], 0)

    def test_refusals_say_what_to_do(self):
        self.assertIn("sudo", self.wavetop("profile", env=self.machine("renoir:rocm", root=False).env, status=1).stderr)
        for words in (["--json", "--folded"], ["--rate", "99"], ["--duration", "0"], ["--access", "mmio"], ["gfx"]):
            self.wavetop("profile", "--demo", *words, status=2)


def has_reaped_a_child(pid):
    """By cminflt, the page faults of the children that it has waited for."""
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[8]) > 0
