#!/bin/sh
# Attaches GDB to the firmware: debug.sh BOARD IMAGE [GDB OPTION...]
# GDB starts the server on a pipe, so no port is opened for it and it ends with GDB.
set -eu
board=$1
image=$2
shift 2
case $board in
sifive_e | virt)
    echo "Stopped at reset. For the UART: halfword console --on tcp:localhost:${UART_PORT:=5555}" >&2
    # shellcheck disable=SC2016 # the shell that GDB starts expands these
    server='qemu-system-riscv32 -M "$board" -nodefaults -display none -bios none -kernel "$image"'
    server="$server -S -gdb stdio -serial tcp:127.0.0.1:$UART_PORT,server=on,wait=off,nodelay=on"
    export board image
    ;;
hifive1 | hifive1-revb)
    server="openocd -c 'gdb_port pipe; telnet_port disabled; tcl_port disabled' -f board/sifive-$board.cfg"
    ;;
*)
    echo "BOARD is one of sifive_e, virt, hifive1 and hifive1-revb, not '$board'." >&2
    exit 2
    ;;
esac
SHELL=/bin/sh exec gdb-multiarch -q -ex "target extended-remote | exec $server" "$@" "$image"
