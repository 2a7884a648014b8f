"""Time and peak memory of `jigsight solve`, from a cold start: python -m tests.benchmarks.solving CASE...

Each time is the median of its runs. `tests.benchmarks.rendered` makes large cases.
"""

import argparse
import json
import math
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

HERE = Path(__file__).parents[2]
# The command, with each stage's time, and its longest wait between two looks at the flag that Cancel sets.
WATCHED = """
import collections, threading, time
spent, since = collections.Counter(), time.perf_counter()
from app.cli import main
from pipeline import Job
check, report, now, last, waits = Job.check, Job.report, "Starting", time.perf_counter(), {}
def checked(job):
    global last
    if threading.current_thread() is threading.main_thread():
        waits[now], last = max(waits.get(now, 0), time.perf_counter() - last), time.perf_counter()
    check(job)
def reported(job, stage, *counts):
    global now, since
    report(job, stage, *counts)
    spent[now] += time.perf_counter() - since
    now, since = stage, time.perf_counter()
Job.check, Job.report = checked, reported
main()
spent[now] += time.perf_counter() - since
for table in spent, waits:
    print("; ".join(f"{stage} {seconds:.1f} s" for stage, seconds in table.items()))
"""


class Run(NamedTuple):
    seconds: float
    gigabytes: float

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB"


def start(checkout, *words, output=subprocess.DEVNULL):
    """As installed, with compiled modules. This process imports nothing large, since a child inherits its peak."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    return subprocess.Popen([sys.executable, *words], cwd=checkout, env=environment, stdout=output, text=True)


def run(checkout, *words):
    began = time.perf_counter()
    _, status, usage = os.wait4(start(checkout, "main.py", *words, "--quiet").pid, 0)
    if status:
        sys.exit(f"jigsight {words[0]} failed in {checkout}")
    return Run(time.perf_counter() - began, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6))


def turn_about(repeats, *commands):
    """The median time and the highest peak of each. They take turns, so that a change of load hits them alike."""
    rounds = [[command() for command in commands] for _ in range(repeats)]
    return [
        Run(median(each.seconds for each in runs), max(each.gigabytes for each in runs))
        for runs in zip(*rounds, strict=True)
    ]


def read_case(folder):
    return json.loads((folder / "case.json").read_text())


def photos_of(folder):
    return [folder / photo for photo in read_case(folder)["photos"]]


def solving(folder, blind):
    case = read_case(folder)
    count = math.prod(case["grid"]) if case["grid"] else len(case["pieces"])
    picture = [] if blind else ["--picture", folder / case["picture"], "--pieces", str(count)]
    return ["solve", *photos_of(folder), *picture]


def in_their_cells(truth, found):
    def placed(true):
        here = [piece for piece in found if piece["photo"] == true["photo"]]
        nearest = min(here, key=lambda piece: math.dist(piece["center"], true["center"]), default=None)
        return nearest is not None and (nearest["row"], nearest["col"]) == (true["row"], true["col"])

    return fmean(map(placed, truth))


def time_solve(folder, options, scratch):
    words, out = solving(folder, options.blind), scratch / "result.json"
    commands = [lambda: run(HERE, *words, "--json", out)]
    commands += [lambda: run(options.against, *words, "--json", scratch / "other.json")] if options.against else []
    own, *others = turn_about(options.repeats, *commands)
    found = json.loads(out.read_text())["pieces"]
    case = read_case(folder)
    has_cells = case["grid"] and not options.blind
    placed = f", {in_their_cells(case['pieces'], found):.1%} in their cells" if has_cells else ""
    print(f"{folder.name}: {len(found)} pieces, {own}{placed}")
    for other in others:
        print(f"  {options.against}: {other}, so this is {other.seconds / own.seconds:.2f} times as fast")
    return own.seconds


def time_update(folder, options, scratch):
    """The project is of the case that this one names as earlier, or else of these same photos."""
    earlier, project = folder.with_name(read_case(folder).get("earlier") or folder.name), scratch / "now.jigsight"
    run(HERE, *solving(earlier, options.blind), "--project", scratch / "earlier.jigsight")
    fresh, update = turn_about(
        options.repeats,
        lambda: run(HERE, *solving(folder, options.blind), "--project", project),
        lambda: run(HERE, "update", shutil.copy(scratch / "earlier.jigsight", project), *photos_of(folder)),
    )
    print(f"  update: {update}, {update.seconds / fresh.seconds:.2f} of a fresh solve that saves a project ({fresh})")


def time_stops(words, seconds, count):
    """Ctrl-C and SIGTERM by turns, at moments spread over the solve; and then the longest that Cancel could wait."""
    for index in range(count):
        sent, process = (signal.SIGINT, signal.SIGTERM)[index % 2], start(HERE, "main.py", *words, "--quiet")
        time.sleep(moment := seconds * (index + 0.5) / count)
        process.send_signal(sent)
        began, status = time.perf_counter(), process.wait()
        print(f"  {sent.name} at {moment:.1f} s: status {status} after {time.perf_counter() - began:.2f} s")
    print("  longest waits for Cancel:", watch(words)[1])


def watch(words):
    """Two lines about the stages: their times, and their longest waits."""
    return start(HERE, "-c", WATCHED, *words, "--quiet", output=subprocess.PIPE).communicate()[0].splitlines()[-2:]


def compare_with_exhaustive(seconds, pieces, cells):
    from models.classifier.backbone import load_backbone
    from models.classifier.config import CONFIGS
    from models.classifier.network import Classifier
    from tests.benchmarks.classifier import exhaustive_seconds

    for name, config in CONFIGS.items():  # the time does not depend on a head's weights
        network = Classifier(config, load_backbone(config.backbone, config.layers)).eval()
        slow = exhaustive_seconds(network, pieces, cells)
        print(f"  {name} classifier on every piece, turn and cell: {slow:.0f} s, {slow / seconds:.0f} times as long")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", type=lambda name: Path(name).resolve())
    parser.add_argument("--blind", action="store_true", help="without the picture")
    parser.add_argument("--against", type=Path, metavar="DIR", help="another checkout, which is run turn about")
    parser.add_argument("--repeats", type=int, default=1, metavar="N")
    parser.add_argument("--update", action="store_true", help="also time `update` against a fresh solve")
    parser.add_argument("--stages", action="store_true", help="also say where the time goes")
    parser.add_argument("--stops", type=int, default=0, metavar="N", help="also send so many signals, one to a solve")
    parser.add_argument("--exhaustive", action="store_true", help="extrapolate the classifier to every cell and turn")
    options, times = parser.parse_args(), {}
    sys.stdout.reconfigure(line_buffering=True)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would hand on its deafness to Ctrl-C
    for checkout in filter(None, (HERE, options.against)):
        run(checkout, "solve", "--sample")  # compiles the modules, and brings the libraries into the disk's cache
    for folder in options.cases:
        with tempfile.TemporaryDirectory() as scratch:
            times[folder] = seconds = time_solve(folder, options, Path(scratch))
            if folder != (first := options.cases[0]):
                print(f"  {seconds / times[first]:.2f} times as long as {first.name}")
            if options.update:
                time_update(folder, options, Path(scratch))
        if options.stages:
            print(" ", watch(solving(folder, options.blind))[0])
        if options.stops:
            time_stops(solving(folder, options.blind), seconds, options.stops)
    for folder, seconds in times.items() if options.exhaustive else ():
        print(folder.name)
        compare_with_exhaustive(seconds, len(read_case(folder)["pieces"]), math.prod(read_case(folder)["grid"]))


if __name__ == "__main__":
    main()
