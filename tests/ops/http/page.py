"""The status page, in headless Chromium."""

import os
import shutil
import sqlite3
import tempfile
import unittest
from contextlib import closing
from unittest import mock

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from shop import AWKWARD_NAME, ShopTest

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-dev-shm-usage --no-proxy-server
    --window-size=1280,900""".split()


def start_browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    return webdriver.Chrome(options=options, service=Service(shutil.which("chromedriver")))


def part(root, name):
    return root.find_element(By.CSS_SELECTOR, f'[data-part="{name}"]')


def text(root, name):
    return part(root, name).get_property("textContent")


class Page(ShopTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = start_browser()
        cls.addClassCleanup(cls.browser.quit)

    def visit(self, *shop):
        self.browser.get("about:blank")
        self.complaints()
        self.browser.get(f"http://{self.open_shop(*shop)}/")
        self.eventually(lambda: self.names("pools") and self.names("jobs"))
        self.eventually(lambda: text(self.browser, "health") == "Up")

    def complaints(self):
        return [entry["message"] for entry in self.browser.get_log("browser")]

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def names(self, section, name="name"):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.browser.execute_script(script, f'#{section} [data-part="{name}"]')

    def entry(self, section, name):
        place = self.names(section).index(name) + 1
        return self.find(f'#{section} [data-part="list"] > :nth-child({place})')

    def resize(self, pool, sizes):
        part(pool, "resize").click()
        for name, size in sizes.items():
            self.find(f"[name={name}]").clear()
            self.find(f"[name={name}]").send_keys(size)
        part(self.browser, "apply").click()

    def visit_with_store(self, *token):
        """Returns the store's file, and the element of the failed tasks."""
        if not os.environ["HAS_CLUSTER"]:
            self.skipTest("built without librondo-cluster")
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        path = f"{directory.name}/shop.db"
        with mock.patch.dict(os.environ, SHOP_STORE=f"sqlite:{path}"):
            self.visit(0, 0, *token)
        failed = self.find("#failed-tasks")
        self.eventually(lambda: part(failed, "pages").is_displayed())
        return path, failed

    def failed_ids(self):
        return [int(number) for number in self.names("failed-tasks", "id")]

    def test_plots_move_and_the_browser_has_no_complaint(self):
        self.visit(0, 0)
        plots = self.entry("pools", "mail").find_elements(By.TAG_NAME, "figure")
        titles = [text(plot, "title") for plot in plots]
        self.assertEqual(titles, ["Queue depth", "Threads", "Delay", "Rejections"])
        self.eventually(lambda: part(plots[2], "first").get_attribute("d").count(",") >= 2)
        self.eventually(lambda: text(plots[2], "first-value") != "0")
        self.assertEqual(text(self.entry("jobs", "fetch-rates"), "schedule"), "5 min after each run")
        self.assertRegex(text(self.entry("jobs", "reconcile"), "next-time"), r"-(02-2[89]|03-01) ")
        self.assertFalse(self.find("#tasks").is_displayed())
        self.assertEqual(self.complaints(), [])

    def test_names_and_failures_stay_text(self):
        self.visit(1, 1, "secret")
        self.assertIn(AWKWARD_NAME, self.names("pools"))
        self.find("#token").send_keys("secret")
        job = self.entry("jobs", AWKWARD_NAME)
        part(job, "run").click()
        self.eventually(lambda: text(job, "message") == "<b>no</b> caf\ufffd")
        self.assertEqual(self.browser.find_elements(By.CSS_SELECTOR, "main img, td b"), [])

    def test_without_a_token_it_offers_no_changes(self):
        self.visit(0, 0)
        self.assertTrue(part(self.browser, "read-only").is_displayed())
        for name in "resize", "pause", "run":
            self.assertFalse(part(self.browser, name).is_displayed())

    def test_a_job_is_paused_run_and_resumed_with_the_token(self):
        self.visit(0, 0, "secret")
        job = self.entry("jobs", "reconcile")
        part(job, "pause").click()
        self.eventually(lambda: "token" in self.find("#notice").text)
        self.find("#notice").click()
        self.find("#token").send_keys("secret")
        part(job, "pause").click()
        self.eventually(lambda: text(job, "next") == "paused")
        part(job, "run").click()
        self.eventually(lambda: text(job, "completed") == "1")
        part(job, "pause").click()
        self.eventually(lambda: text(job, "next").startswith("in "))

    def test_a_pool_is_resized_or_the_refusal_shown(self):
        self.visit(1, 0, "secret")
        self.find("#token").send_keys("secret")
        pool = self.entry("pools", AWKWARD_NAME)
        self.resize(pool, {"core-size": "3", "max-size": "2"})
        self.eventually(lambda: "below core_size" in text(self.browser, "refusal"))
        part(self.browser, "cancel").click()
        self.resize(pool, {"core-size": "2", "max-size": "3", "queue-capacity": "7"})
        self.eventually(lambda: text(pool, "limits").startswith("2–3 threads · queue 7"))

    def test_a_virtual_pool_shows_its_workers_and_its_tasks(self):
        self.visit(2, 0, "secret")
        self.find("#token").send_keys("secret")
        pool = self.entry("pools", "tenant-1")
        self.assertIn("10,000 virtual threads on 1 worker ·", text(pool, "limits"))
        self.resize(pool, {"core-size": "2", "max-size": "50000"})
        self.eventually(lambda: "50,000 virtual threads on 2 workers" in text(pool, "limits"))
        self.assertEqual(part(self.browser, "core").get_attribute("textContent"), "Workers")

    def test_a_large_service_is_paged_and_searched(self):
        self.visit(100, 10000)
        pools, jobs = self.find("#pools"), self.find("#jobs")
        self.assertEqual((text(pools, "range"), text(jobs, "range")), ("1–8 of 103", "1–50 of 10,003"))
        part(jobs, "next").click()
        self.eventually(lambda: self.names("jobs")[0] == "report-47")
        part(jobs, "failing").click()
        self.eventually(lambda: self.names("jobs") == ["fetch-rates"])
        part(jobs, "all").click()
        part(jobs, "search").send_keys("t-9999")
        part(pools, "search").send_keys("T-99")
        self.eventually(lambda: self.names("jobs") == ["report-9999"])
        self.assertEqual(self.names("pools"), ["tenant-99"])
        self.assertEqual(self.complaints(), [])

    def test_durable_tasks_are_counted_and_stay_text(self):
        _, failed = self.visit_with_store()
        self.assertEqual(self.names("tasks"), [AWKWARD_NAME, "notify"])
        self.eventually(lambda: self.names("tasks", "failed") == ["1", "20"])
        self.assertEqual(self.names("tasks", "backlog"), ["0", "3"])
        shown = [text(failed, name) for name in ("kind", "key", "error")]
        self.assertEqual(shown, [AWKWARD_NAME, "<b>k\ufffd", "<b>no</b> caf\ufffd"])
        self.assertEqual(self.browser.find_elements(By.CSS_SELECTOR, "main img, td b"), [])
        self.assertFalse(part(failed, "retry").is_displayed())
        self.assertEqual(self.complaints(), [])

    def test_a_failed_task_on_the_last_page_is_retried_with_the_token(self):
        _, failed = self.visit_with_store("secret")
        part(failed, "next").click()
        self.eventually(lambda: self.failed_ids() == [21])
        part(failed, "retry").click()
        self.eventually(lambda: "token" in self.find("#notice").text)
        self.find("#notice").click()
        self.find("#token").send_keys("secret")
        part(failed, "retry").click()
        self.eventually(lambda: self.failed_ids() == list(range(1, 21)))
        self.assertFalse(part(failed, "pages").is_displayed())

    def test_it_shows_a_store_in_trouble_and_its_recovery(self):
        path, failed = self.visit_with_store()
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as store:
            store.execute("ALTER TABLE rondo_task RENAME TO elsewhere")
            self.eventually(lambda: "no such table" in text(failed, "trouble"))
            self.assertEqual(text(self.browser, "health"), "Up")
            store.execute("ALTER TABLE elsewhere RENAME TO rondo_task")
        self.eventually(lambda: text(failed, "trouble") == "")

    def test_it_shows_when_the_service_has_gone(self):
        self.visit(0, 0)
        self.close_shop()
        self.eventually(lambda: text(self.browser, "health") == "No answer")
        self.eventually(lambda: "stale" in self.find("#pools").get_attribute("class"))


if __name__ == "__main__":
    unittest.main()
