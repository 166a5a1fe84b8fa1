"""Runs inside GDB, for support/debugger.py. Each function prints one line of JSON."""

import json

import gdb

CALLEE_SAVED = ["fp"] + [f"s{number}" for number in range(1, 12)]


def _frames():
    frame = gdb.newest_frame()
    while frame:
        yield frame
        try:
            frame = frame.older()
        except gdb.error:
            return


def _variables(frame):
    """Those of type int, whose values do not depend on where anything is."""
    found = {}
    block = frame.block()
    while True:
        for symbol in block:
            if (symbol.is_variable or symbol.is_argument) and str(symbol.type) == "int":
                try:
                    value = symbol.value(frame)
                    found.setdefault(symbol.name, None if value.is_optimized_out else int(value))
                except gdb.error:
                    found.setdefault(symbol.name, None)
        if block.function:
            return found
        block = block.superblock


def _describe(frame):
    line = frame.find_sal().line
    return [frame.name(), line, _variables(frame) if line else {}]


def _resume():
    """False once the program has ended."""
    try:
        gdb.execute("continue", to_string=True)
    except gdb.error:
        return False
    return gdb.newest_frame().name() != "_exit"


def backtraces(places):
    """The stack at every stop on the breakpoints."""
    for place in [*places, "_exit"]:
        gdb.Breakpoint(place)
    stops = []
    while _resume():
        stops.append([_describe(frame) for frame in _frames()])
    print("RESULT", json.dumps(stops))


def _registers(frame):
    return [int(frame.read_register(name)) for name in ["pc", "sp", *CALLEE_SAVED]]


def unwind_everywhere(addresses):
    """Whether unwinding recovers the registers of main's caller, when each address is first run."""
    gdb.execute("set backtrace past-main on")
    gdb.execute("tbreak *main")
    gdb.Breakpoint("_exit")
    _resume()
    for number, name in enumerate(CALLEE_SAVED[1:]):
        gdb.execute(f"set ${name} = {0x5a00 + number}")
    expected = _registers(gdb.newest_frame().older())

    # GDB's own breakpoints take quadratic time.
    for address in addresses:
        gdb.execute(f"maint packet Z0,{address:x},2", to_string=True)
    results = {}
    while _resume():
        address = gdb.newest_frame().pc()
        gdb.execute(f"maint packet z0,{address:x},2", to_string=True)
        names = []
        try:
            for frame in _frames():
                names.append(frame.name())
                if frame.name() == "_start":
                    break
            right = _registers(frame) == expected
        except gdb.error:
            right = False
        if "exit" in names or names == ["_start"]:
            break
        results[address] = [right, names]
    print("RESULT", json.dumps(results))
