import signal

# A run started in the background ignores Ctrl-C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_unconfigure(config):
    """Ends the run with one line in a fixed form."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors = (len(reporter.stats.get(outcome, []))
                                  for outcome in ("passed", "failed", "error"))
        reporter.write_line(f"{passed} passed, {failed + errors} failed")
