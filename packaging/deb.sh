#!/bin/sh
# Packs FOLDER/debian/halfword, which `make install` has filled, beside FOLDER: deb.sh FOLDER VERSION
set -eu
umask 022
cp "$(dirname "$0")/control" "$1/debian/control"
cd "$1"
tree=debian/halfword
printf 'halfword (%s) unstable; urgency=medium\n\n  * See CHANGELOG.md.\n\n -- %s  %s\n' \
    "$2" 'The Halfword maintainers <root@localhost>' "$(date -R)" >debian/changelog
mkdir $tree/DEBIAN
strip $tree/usr/bin/*
dpkg-shlibdeps $tree/usr/bin/*
dpkg-gencontrol -P$tree
dpkg-deb --root-owner-group -Zgzip --build $tree ..
