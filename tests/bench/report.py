"""What a benchmark's run(report) measures with, and prints through."""

import subprocess
import time


class Report:
    def section(self, title):
        print(f"\n{title}", flush=True)

    def figure(self, name, value, goal=""):
        """One line: figure("20,000 words at 115200 baud", "1.02 x wire time", "at most 1.4")."""
        print(f"  {name:<58} {value}" + (f"  ({goal})" if goal else ""), flush=True)

    @staticmethod
    def seconds(*commands, runs=5, **options):
        """Each command's best wall time. They take turns, so that load falls on all alike."""
        best = [float("inf")] * len(commands)
        for _ in range(runs):
            for index, command in enumerate(commands):
                start = time.perf_counter()
                subprocess.run([str(part) for part in command], stdout=subprocess.DEVNULL,
                               stderr=subprocess.DEVNULL, **{"check": True, **options})
                best[index] = min(best[index], time.perf_counter() - start)
        return best

    @staticmethod
    def peak_bytes(command):
        """The most memory that a command held."""
        done = subprocess.run(["time", "-f", "%M", *map(str, command)], check=True, text=True,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        return 1024 * int(done.stderr.split()[-1])
