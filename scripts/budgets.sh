#!/bin/sh
# Prints each image's flash, static RAM and worst-case stack, and fails above the budgets given:
# budgets.sh FLASH RAM STACK IMAGE...
set -eu
most_flash=$1
most_ram=$2
most_stack=$3
shift 3
status=0
printf '%-14s %7s %11s %6s\n' image flash 'static RAM' stack budget "$most_flash" "$most_ram" "$most_stack"
for image; do
    sizes=$("${CROSS:-riscv64-unknown-elf-}size" -A "$image" | awk '
        $1 ~ /^\.(text|rodata|note|data)/ { flash += $2 }
        $1 ~ /^\.(data|bss|libc_bss)/ { ram += $2 }
        END { print flash, ram }')
    flash=${sizes% *}
    ram=${sizes#* }
    read -r stack _ <"${image%.elf}.stack"
    printf '%-14s %7s %11s %6s\n' "$(basename "$image" .elf)" "$flash" "$ram" "$stack"
    if [ "$flash" -gt "$most_flash" ] || [ "$ram" -gt "$most_ram" ] || [ "$stack" -gt "$most_stack" ]; then
        echo "$image is over a budget" >&2
        status=1
    fi
done
exit $status
