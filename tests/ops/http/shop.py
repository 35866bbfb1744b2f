"""Runs service.c, whose path is in the environment's SERVICE."""

import os
import subprocess
import time
import unittest
import urllib.request

AWKWARD_NAME = '<img src=x onerror=alert(1)> "a" \\ &amp; 50%+/../\n订单'
PATIENCE = 60


def fetch(url):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(url, timeout=PATIENCE) as response:
        return response.read()


class ShopTest(unittest.TestCase):
    def open_shop(self, pools, jobs, *token):
        """Returns its address, as HOST:PORT."""
        command = [os.environ["SERVICE"], str(pools), str(jobs), *token]
        self.shop = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.addCleanup(self.close_shop)
        return f"127.0.0.1:{int(self.shop.stdout.readline())}"

    def close_shop(self):
        self.shop.stdin.close()
        self.shop.stdout.close()
        self.assertEqual(self.shop.wait(PATIENCE), 0)

    def eventually(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            self.assertLess(time.monotonic(), deadline, "the condition never held")
            time.sleep(0.05)
        return result
