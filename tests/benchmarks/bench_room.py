"""A room: 60 visitors on real Streamlit connections, over loopback"""

import asyncio
import time

import numpy as np
import psutil

from mixviz.scenes import edits, links
from mixviz.scenes.scene import example
from tests.benchmarks.harness import Row, duration, time_row
from tests.server import serve
from tests.visitors import Visitor

VISITORS = 60
WINDOW = 5.0
# As much as a link may order without asking, and it never converges early.
HEAVY = {
    "data.source": "uniform",
    "data.n": 200_000,
    "model.method": "gmm",
    "model.k": 60,
    "model.tol": 0.0,
}


async def change_seed(visitor, seed, delay):
    await asyncio.sleep(delay)
    began = time.perf_counter()
    await visitor.set("model-seed", seed)
    return time.perf_counter() - began


async def lecture(url, rng):
    """Everyone arrives, takes a seed of their own within the window, and leaves."""
    room = [await Visitor.arrive(url) for _ in range(VISITORS)]
    # No two seeds are alike, so nobody is answered from the cache.
    seeds = (1 + rng.choice(10**9, VISITORS, replace=False)).tolist()
    delays = rng.uniform(0, WINDOW, VISITORS)
    waits = await asyncio.gather(*map(change_seed, room, seeds, delays))
    for visitor in room:
        await visitor.leave()
    return np.quantile(waits, 0.95), sum(len(visitor.errors) for visitor in room)


async def keep_busy(url):
    scene = edits.edit(example("steps"), HEAVY)
    hog = await Visitor.arrive(url, f"{links.PARAMETER}={links.encode(scene)}")
    try:
        for seed in range(1, 1000):
            await hog.set("model-seed", seed)
    finally:
        await hog.leave()


async def measure(server):
    rng, process = np.random.default_rng(0), psutil.Process(server.process.pid)
    sizes = []

    async def watch_memory():
        while True:
            sizes.append(process.memory_info().rss / 1e9)
            await asyncio.sleep(0.05)

    watcher = asyncio.create_task(watch_memory())
    first = await Visitor.arrive(server.url)
    while process.cpu_percent(0.5) > 20:  # The kernels are still compiling.
        pass
    before = sum(process.cpu_times()[:2])
    for seed in range(1, 51):
        await first.set("model-seed", seed)
    cost = (sum(process.cpu_times()[:2]) - before) / 50

    calm, errors = await lecture(server.url, rng)
    peak = max(sizes)
    hog = asyncio.create_task(keep_busy(server.url))
    busy, busy_errors = await lecture(server.url, rng)
    if hog.done():
        hog.result()
    hog.cancel()

    after = []
    for _ in range(4):
        errors += (await lecture(server.url, rng))[1]
        after.append(sizes[-1])
    watcher.cancel()
    errors += busy_errors + server.log.read_text().count("Traceback")
    return [
        Row("Server CPU for one new seed", duration(cost)),
        time_row("A new seed each within 5 s: 95th percentile", calm, 2),
        time_row("The same beside one heavy fit", busy, 2),
        Row("Errors", str(errors), "none", errors == 0),
        Row("Peak server memory", f"{peak:.2f} GB", "under 1.5 GB", peak < 1.5),
        Row(
            "Memory after the third to sixth room has left",
            ", ".join(f"{size:.2f}" for size in after) + " GB",
            "under 1.5 GB",
            max(sizes) < 1.5,
        ),
    ]


def rows():
    with serve() as server:
        yield from asyncio.run(measure(server))
