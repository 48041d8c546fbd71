"""`wavetop ab`."""
import json

from support import ProgramTest


class Ab(ProgramTest):
    def test_each_side_is_warmed_up_run_in_pairs_logged_and_compared(self):
        done = self.wavetop("ab", "--demo", "--runs", 4, "-o", "runs", "--json", "echo A | tee -a order",
                            "echo B | tee -a order; sleep 0.3")
        order = "".join((self.folder / "order").read_text().split())
        self.assertRegex(order, r"^AB(ABBA|BAAB){2}$")
        self.assertEqual([len(list(self.folder.glob(f"runs/{side}-*.csv"))) for side in "ab"], [4, 4])
        [wall] = [metric for metric in json.loads(done.stdout)["metrics"] if metric["key"] == "run.wall_s"]
        self.assertGreaterEqual(wall["b"], 0.3)

    def test_a_command_that_fails_ends_the_experiment(self):
        done = self.wavetop("ab", "--demo", "true", "exit 5", status=1)
        self.assertIn("exit 5: failed with status 5", done.stderr)
        self.assertEqual(done.stdout, "")

    def test_what_would_fail_later_is_refused_before_the_first_run(self):
        (self.folder / "b-002.csv").write_text("mine")
        self.assertIn("b-002.csv", self.wavetop("ab", "--demo", "-o", ".", "touch ran", "true", status=1).stderr)
        self.wavetop("ab", "--demo", "--fail-if", "power", "touch ran", "true", status=2)
        self.wavetop("ab", "--demo", "touch ran", status=2)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["b-002.csv"])
