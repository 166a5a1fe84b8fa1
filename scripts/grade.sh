#!/bin/sh
# Scores a folder of course cases, in/TYPE/input_N.s against ref/TYPE/ref_N.s: grade.sh BIN CASES
set -u
bin=$1
cases=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The course's own references differ in white space.
digits() {
    tr -d ' \t' <"$1" | tr '\r' '\n' | grep .
}

# Runs a command that writes $work/out, and prints how it did.
verdict() {
    rm -f "$work/out"
    if ! "$@" 2>"$work/errors"; then
        cat "$work/errors" >&2
        echo FAILED
    elif [ "$(digits "$work/out")" != "$(digits "$reference")" ]; then
        echo WRONG
    else
        echo ok
    fi
}

total=0
on_target=0
on_host=0
for input in "$cases"/in/*/input_*.s; do
    [ -f "$input" ] || { echo "$cases: no cases; expected in/TYPE/input_N.s" >&2; exit 1; }
    folder=${input%/*}
    name=${folder##*/}/${input##*/input_}
    reference=$cases/ref/${name%/*}/ref_${name##*/}
    [ -f "$reference" ] || { echo "$reference is missing" >&2; exit 1; }
    target=$(verdict "$bin/halfword" compress --profile course --on qemu -o "$work/out" -- "$input")
    host=$(verdict valgrind -q --leak-check=full --show-leak-kinds=all --errors-for-leak-kinds=all \
        --error-exitcode=1 "$bin/translator" "$input" "$work/out")
    printf '%-24s sifive_e: %-8s translator under valgrind: %s\n' "${name%.s}" "$target" "$host"
    total=$((total + 1))
    [ "$target" = ok ] && on_target=$((on_target + 1))
    [ "$host" = ok ] && on_host=$((on_host + 1))
done
echo "Score: $on_target/$total on sifive_e, $on_host/$total through translator"
[ "$on_target" = "$total" ] && [ "$on_host" = "$total" ]
