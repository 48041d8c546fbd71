"""`log --prometheus`, and the dashboard and rules that go with it, against Prometheus's own programs."""
import http.client
import json
import re
import shutil
import socket
import subprocess
import unittest

from support import FIXTURES, PATIENCE_S, ROOT, ProgramTest, parse_log

NODE_EXPORTER = shutil.which("prometheus-node-exporter") or shutil.which("node_exporter")
needs_promtool = unittest.skipUnless(shutil.which("promtool"), "needs promtool")


def value_of(name, text):
    return float(re.search(rf"^{name}(?:{{.*}})? (\S+)$", text, re.M)[1])


def dashboard_queries():
    panels = json.loads((ROOT / "dist/prometheus/dashboard.json").read_text())["panels"]
    return [target["expr"].replace("$__rate_interval", "5m") for panel in panels for target in panel["targets"]]


class Prometheus(ProgramTest):
    def export(self):
        done = self.wavetop("log", "--demo", "-i", "250ms", "--count", 3, "--prometheus", "gpu.prom")
        return parse_log(done.stdout), (self.folder / "gpu.prom").read_text()

    def promtool(self, *args, **options):
        done = subprocess.run(["promtool", *args], capture_output=True, text=True, **options)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    @needs_promtool
    def test_promtool_accepts_the_file(self):
        self.promtool("check", "metrics", input=self.export()[1])

    @unittest.skipUnless(NODE_EXPORTER, "needs node_exporter")
    def test_node_exporter_serves_the_totals_of_the_log(self):
        rows, _ = self.export()
        # The test makes the socket and hands it over, as systemd would, so no other program can have its port.
        with socket.create_server(("127.0.0.1", 0)) as listener:
            script = 'LISTEN_PID=$$ LISTEN_FDS=1 exec "$@" 3<&0'
            exporter = subprocess.Popen(["sh", "-c", script, "sh", NODE_EXPORTER, "--web.systemd-socket",
                                         "--collector.disable-defaults", "--collector.textfile",
                                         f"--collector.textfile.directory={self.folder}"],
                                        stdin=listener, stderr=subprocess.DEVNULL)
            self.addCleanup(exporter.wait)
            self.addCleanup(exporter.kill)
            connection = http.client.HTTPConnection(*listener.getsockname(), timeout=PATIENCE_S)
            self.addCleanup(connection.close)
            connection.request("GET", "/metrics")
        page = connection.getresponse().read().decode()
        self.assertEqual(value_of("node_textfile_scrape_error", page), 0)
        self.assertIn('simulated="true"', page)
        self.assertAlmostEqual(value_of("wavetop_energy_gpu_joules_total", page),
                               sum(float(row["energy.gpu_j"] or 0) for row in rows), 3)
        self.assertAlmostEqual(value_of("wavetop_gpu_busy_seconds_total", page),
                               sum(float(row["gpu.busy_pct"] or 0) / 100 * float(row["interval_s"]) for row in rows), 3)

    def test_it_replaces_its_own_file_but_no_other(self):
        self.export()
        self.export()
        (self.folder / "gpu.prom").write_text("other_metric 1\n")
        self.assertIn("--force", self.wavetop("log", "--demo", "--prometheus", "gpu.prom", status=1).stderr)
        self.assertEqual([path.read_text() for path in self.folder.iterdir()], ["other_metric 1\n"])

    @needs_promtool
    def test_the_alerts_fire_for_faults_alone(self):
        self.promtool("check", "rules", ROOT / "dist/prometheus/alerts.yml")
        self.promtool("test", "rules", FIXTURES / "prometheus/alert_cases.yml")

    @needs_promtool
    def test_the_dashboards_queries_parse(self):
        rules = [{"record": f"query_{index}", "expr": query} for index, query in enumerate(dashboard_queries())]
        (self.folder / "queries.yml").write_text(json.dumps({"groups": [{"name": "dashboard", "rules": rules}]}))
        self.promtool("check", "rules", self.folder / "queries.yml")

    def test_the_dashboard_and_the_alerts_use_only_series_that_exist(self):
        queries = " ".join(dashboard_queries()) + (ROOT / "dist/prometheus/alerts.yml").read_text()
        exported = set(re.findall(r"^wavetop_\w+", self.export()[1], re.M))
        self.assertEqual(set(re.findall(r"wavetop_\w+", queries)) - exported, set())
