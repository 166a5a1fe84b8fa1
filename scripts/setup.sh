#!/bin/sh
# Installs whatever is missing from the named groups of packages.txt: setup.sh build run
set -eu

list=$(dirname "$0")/packages.txt
wanted=$(awk -v groups=" $* " '
    /^\[/ { chosen = index(groups, " " substr($0, 2, length($0) - 2) " "); next }
    chosen && /^[a-z]/' "$list")

# A toolchain that the user names is the user's to provide.
if [ "${CROSS:=riscv64-unknown-elf-}" != riscv64-unknown-elf- ]; then
    wanted=$(echo "$wanted" | grep -v -e '^gcc-riscv64' -e '^binutils-riscv64')
fi

if ! command -v apt-get >/dev/null; then
    missing=
    for program in cc pkg-config "${CROSS}gcc" qemu-system-riscv32; do
        command -v "$program" >/dev/null || missing="$missing $program"
    done
    for library in glib-2.0 libelf libdw jansson libserialport; do
        pkg-config --exists "$library" 2>/dev/null || missing="$missing $library"
    done
    [ -z "$missing" ] && exit 0
    echo "This is not Debian or Ubuntu, so nothing was installed. Missing:$missing" >&2
    echo "All that is needed, by Debian's names: $(echo "$wanted" | xargs)" >&2
    exit 1
fi

# shellcheck disable=SC2016 # the ${...} are dpkg-query's
missing=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | awk -v wanted="$(echo "$wanted" | xargs)" '
    $1 == "installed" { installed[$2] = 1 }
    END {
        count = split(wanted, entries, " ")
        for (i = 1; i <= count; i++) {
            split(entries[i] "|", names, "|")
            if (!(names[1] in installed) && !(names[2] in installed))
                print entries[i]
        }
    }')
[ -z "$missing" ] && exit 0

as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
echo "Some packages are missing; updating the package lists." >&2
$as_root apt-get update -qq
set --
for entry in $missing; do
    if LC_ALL=C apt-cache policy "${entry%|*}" | grep -q 'Candidate: [0-9]'; then
        set -- "$@" "${entry%|*}"
    else
        set -- "$@" "${entry#*|}"
    fi
done
echo "Installing: $*" >&2
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2
