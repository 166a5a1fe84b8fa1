#!/bin/sh
# Gradescope runs this once, to build its image. Put the package from `make deb` beside it.
set -eu
apt-get update
apt-get install -y --no-install-recommends /autograder/source/halfword_*.deb
