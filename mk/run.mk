# The long run of the test that `make test` samples.
JOB_COUNT ?= 1000

.PHONY: soak
soak: all ## run JOB_COUNT mixed jobs on one boot of sifive_e
	@scripts/setup.sh build run test
	JOB_COUNT=$(JOB_COUNT) $(PYTHON) -m pytest tests/e2e/test_mixed_jobs.py
