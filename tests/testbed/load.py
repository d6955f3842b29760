"""Steady load that does not wait for replies, as users don't.

python -m tests.testbed.load URL REQUESTS_PER_SECOND SECONDS
"""

import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx


def main(url, rate, seconds):
    # Poisson arrivals, given their number, are spread uniformly.
    offsets = sorted(random.uniform(0, seconds) for _ in range(round(rate * seconds)))
    start = time.monotonic()
    with httpx.Client(timeout=3, trust_env=False) as client, ThreadPoolExecutor(64) as users:
        for offset in offsets:
            time.sleep(max(0, start + offset - time.monotonic()))
            users.submit(client.get, url)


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]), float(sys.argv[3]))
