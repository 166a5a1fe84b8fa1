# The long runs of what `make test` samples. JOBS=1 leaves the other cores free.
FIRST ?= 1
COUNT ?= 2000
AGREEMENT = PYTHONPATH=tests $(PYTHON) -m support.agreement

.PHONY: corpus csmith
corpus: all ## rewrite and run the corpus in every build, at each level and with each pass alone
	@scripts/setup.sh build run test
	$(AGREEMENT) corpus
	SHRINK=all $(PYTHON) -m pytest -n auto tests/e2e/test_shrink_firmware.py

csmith: host ## do the same with COUNT random programs, from seed FIRST
	@scripts/setup.sh build run test
	$(AGREEMENT) csmith $(FIRST) $(COUNT)
