"""`waves`, `mem`, `ring` and `reg`, on the dispatch that card/waves.py describes."""
import json

from card.chip import STATUS_DISPATCHING, STATUS_IDLE
from guest import CLIENT, SHADER_ADDRESS, SHADER_WORDS, WAVE_GROUPS, WAVES, GuestTest, wave_groups


class Waves(GuestTest):
    def test_waves_are_grouped_with_their_code_and_their_dispatch(self):
        capture = self.json(f"{CLIENT} during wavetop waves --json")
        self.assertEqual(wave_groups(capture), WAVE_GROUPS)
        lines = capture["code"][0]["lines"]
        self.assertEqual([int(word, 16) for line in lines for word in line["words"]], SHADER_WORDS)
        shader, = capture["shaders"]
        self.assertEqual((int(shader["start"], 16), shader["stage"]), (SHADER_ADDRESS, "compute"))
        self.assertEqual([shader["launch"][key] for key in ("packet", "source", "grid", "workgroup")],
                         ["DISPATCH_DIRECT", "gfx_0.0.0", [32 * WAVES, 1, 1], [32, 1, 1]])
        self.assertFalse(any(wave["halted"] for wave in capture["waves"]))

    def test_a_halt_gives_each_waves_own_registers_and_then_lets_the_job_end(self):
        waves = self.json(f"{CLIENT} during wavetop waves --halt --json")["waves"]
        self.assertEqual({wave["slot"]: int(wave["sgprs"][2], 16) for wave in waves},
                         {f"se0.sa{n % 2}.wgp{n // 2 % 4}.simd{n % 3}.wave{n}": n for n in range(WAVES)})
        for wave in waves:
            self.assertTrue(wave["halted"])
            self.assertEqual([int(lane, 16) for lane in wave["vgprs"][0]], list(range(32)))

    def test_mem_reads_a_running_jobs_shader_and_finds_no_page_at_null(self):
        script = ('vmid=$(wavetop ring gfx_0.0.0 | grep -o "[0-9]*@0x123400134" | cut -d@ -f1); '
                  f'wavetop mem read $vmid@{SHADER_ADDRESS:x}.{4 * len(SHADER_WORDS):x} --json; '
                  'wavetop mem walk $vmid@0 --json')
        read, walk = map(json.loads, self.shell(f"{CLIENT} during sh -c '{script}'").splitlines())
        self.assertEqual([int(word, 16) for word in read["words"]], SHADER_WORDS)
        self.assertEqual((walk["mapped"], walk["levels"][-1]["index"]), (False, 0))

    def test_an_idle_card_has_none(self):
        self.assertEqual(self.json("wavetop waves --json")["wave_count"], 0)

    def test_a_user_is_told_to_be_root(self):
        done = self.machine.run("wavetop waves", "user")
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn("run with sudo", done.stderr)


class Registers(GuestTest):
    def test_the_ioctl_and_debugfs_give_the_cards_status(self):
        for access in "ioctl", "debugfs":
            for load, status in ("", STATUS_IDLE), (f"{CLIENT} during", STATUS_DISPATCHING):
                with self.subTest(access=access, load=load):
                    read = self.json(f"{load} wavetop reg read GRBM_STATUS --access {access} --json")
                    self.assertEqual(int(read["value"], 16), status)

    def test_the_ring_leads_into_the_clients_packets(self):
        self.assertRegex(self.shell(f"{CLIENT} during wavetop ring gfx_0.0.0"),
                         r"(?s) 1 pending.*INDIRECT_BUFFER.*\d@0x123400134 +DISPATCH_DIRECT")
