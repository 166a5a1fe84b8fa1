"""A serial cable to a Board: a pseudo-terminal that can be slow, late or noisy.

    with Board() as board, Cable(board, baud=115200) as cable:
        halfword("compress", "--on", cable.port, ...)
"""

import collections
import os
import random
import select
import termios
import threading
import time
import tty

SPEEDS = {getattr(termios, name): int(name[1:]) for name in dir(termios)
          if name[0] == "B" and name[1:].isdigit()}


class Direction:
    def __init__(self, cable, source, sink):
        self.cable, self.source, self.sink = cable, source, sink
        self.in_flight = collections.deque()
        self.busy_until = 0.0
        self.count = 0
        self.faults = 0
        self.random = random.Random(source == cable.master)

    def damage(self, data):
        result = bytearray()
        for byte in data:
            if self.random.random() >= self.cable.fault_rate:
                result.append(byte)
                continue
            self.faults += 1
            flipped = byte ^ 1 << self.random.randrange(8)
            result += self.random.choice([b"", bytes([byte, byte]), bytes([flipped])])
        return bytes(result)

    def take(self):
        data = os.read(self.source, 4096)
        self.count += len(data)
        if self.cable.speed() > self.cable.fastest:
            data = self.random.randbytes(len(data))
        elif self.cable.fault_rate:
            data = self.damage(data)
        self.busy_until = max(self.busy_until, time.monotonic())
        step = self.cable.baud // 5000 or len(data) or 1  # 2 ms at a time
        for start in range(0, len(data), step):
            piece = data[start:start + step]
            self.busy_until += 10 * len(piece) / self.cable.baud if self.cable.baud else 0
            self.in_flight.append((self.busy_until + self.cable.latency, piece))

    def deliver(self):
        """Returns the seconds until more is due."""
        while self.in_flight and self.in_flight[0][0] <= time.monotonic():
            os.write(self.sink, self.in_flight.popleft()[1])
        return max(0, self.in_flight[0][0] - time.monotonic()) if self.in_flight else 0.02


class Cable:
    """`baud` paces both ways, `latency` is seconds each way, `fault_rate` is the share of bytes
    that are dropped, doubled or flipped, and a port set above `fastest` carries only noise."""

    def __init__(self, board, *, baud=0, latency=0.0, fault_rate=0.0, fastest=4_000_000):
        self.baud, self.latency, self.fault_rate, self.fastest = baud, latency, fault_rate, fastest
        self.uart = board.connect()
        self.uart.setblocking(True)
        self.master, self.slave = os.openpty()
        tty.setraw(self.slave)
        self.port = os.ttyname(self.slave)
        self.to_board = Direction(self, self.master, self.uart.fileno())
        self.to_host = Direction(self, self.uart.fileno(), self.master)
        self.speeds_seen = set()
        self.plugged = True
        self.thread = threading.Thread(target=self.carry, daemon=True)
        self.thread.start()

    def speed(self):
        speed = SPEEDS[termios.tcgetattr(self.slave)[5]]
        self.speeds_seen.add(speed)
        return speed

    def carry(self):
        directions = {way.source: way for way in (self.to_board, self.to_host)}
        while self.plugged:
            wait = min([way.deliver() for way in directions.values()])
            for source in select.select(list(directions), [], [], wait)[0]:
                directions[source].take()

    def wait_for_bytes(self, count):
        deadline = time.monotonic() + 60
        while self.to_board.count < count:
            assert time.monotonic() < deadline
            time.sleep(0.005)

    def unplug(self):
        if self.plugged:
            self.plugged = False
            self.thread.join()
            self.uart.close()
            os.close(self.master)
            os.close(self.slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.unplug()
