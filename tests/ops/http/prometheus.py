"""The metrics, as promtool and a real Prometheus read them."""

import json
import pathlib
import socket
import subprocess
import tempfile
import unittest
import urllib.error
import urllib.parse

from shop import AWKWARD_NAME, ShopTest, fetch


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


class Prometheus(ShopTest):
    def start_prometheus(self, target):
        home = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        job = {"job_name": "shop", "metrics_path": "/actuator/prometheus", "scrape_interval": "1s",
               "static_configs": [{"targets": [target]}]}
        (home / "config.yml").write_text(json.dumps({"scrape_configs": [job]}))
        self.address = free_address()
        server = self.enterContext(subprocess.Popen(
            ["prometheus", f"--config.file={home}/config.yml", f"--storage.tsdb.path={home}/data",
             f"--web.listen-address={self.address}", "--log.level=warn"]))
        self.addCleanup(server.terminate)

    def query(self, expression):
        url = f"http://{self.address}/api/v1/query?query={urllib.parse.quote(expression)}"
        try:
            return json.loads(fetch(url))["data"]["result"]
        except urllib.error.URLError:
            return []

    def test_promtool_finds_no_fault(self):
        text = fetch(f"http://{self.open_shop(2, 2)}/actuator/prometheus")
        self.assertIn(b"executor_idle_seconds_bucket", text)
        subprocess.run(["promtool", "check", "metrics"], input=text, check=True)

    def test_a_scrape_brings_every_series_with_its_name(self):
        target = self.open_shop(1, 1)
        self.start_prometheus(target)
        self.eventually(lambda: self.query("up == 1"))
        pools = {s["metric"]["name"]: s["value"][1] for s in self.query("executor_pool_max_threads")}
        self.assertEqual((pools["mail"], pools[AWKWARD_NAME]), ("4", "1"))
        jobs = [series["metric"]["code_function"] for series in self.query("rondo_job_missed_total")]
        self.assertCountEqual(jobs, ["orders", "reconcile", "fetch-rates", AWKWARD_NAME])
        lines = fetch(f"http://{target}/actuator/prometheus").splitlines()
        samples = sum(not line.startswith(b"#") for line in lines)
        self.assertTrue(self.query(f'count({{__name__=~"(executor|rondo|tasks)_.*"}}) == {samples}'))
        self.eventually(lambda: self.query(
            'histogram_quantile(0.5, rate(executor_seconds_bucket{name="mail"}[1m])) > 0.016'))


if __name__ == "__main__":
    unittest.main()
