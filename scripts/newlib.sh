#!/bin/sh
# Prints a folder holding newlib-nano's include/ and lib/ for an architecture, such as rv32imc.
# It is the toolchain's own, or else built from Debian's newlib-source on the first call.
set -eu

march=$1
cross=${CROSS:-riscv64-unknown-elf-}
cache=${XDG_CACHE_HOME:-$HOME/.cache}/halfword
recipe=2 # raise this when the build below changes
key=$recipe-$("${cross}gcc" --version | cksum | cut -d' ' -f1)
prefix=$cache/newlib-$march-$key

build() {
    work=$prefix.work
    rm -rf "$work"
    mkdir -p "$work/source" "$work/build"
    tar -xf /usr/src/newlib/newlib-*.tar.* -C "$work/source" --strip-components=1
    cd "$work/build"
    # Newer compilers reject some of what older ones only warned of in this newlib.
    flags="-march=$march -mabi=ilp32 -misa-spec=2.2 -mstrict-align -Os -g0"
    flags="$flags -ffunction-sections -fdata-sections -std=gnu11"
    flags="$flags -Wno-error=implicit-function-declaration -Wno-error=int-conversion"
    unset MAKEFLAGS MFLAGS CC CFLAGS CPPFLAGS LDFLAGS
    ../source/configure --target=riscv32-unknown-elf --prefix="$work/install" \
        --disable-multilib --disable-nls --disable-libgloss --disable-newlib-supplied-syscalls \
        --enable-newlib-reent-small --enable-newlib-nano-malloc \
        --enable-newlib-io-c99-formats --enable-newlib-io-long-long \
        --enable-newlib-global-atexit --enable-lite-exit --disable-newlib-fvwrite-in-streamio \
        --disable-newlib-fseek-optimization --disable-newlib-wide-orient \
        --disable-newlib-unbuf-stream-opt \
        CC_FOR_TARGET="${cross}gcc" AR_FOR_TARGET="${cross}ar" AS_FOR_TARGET="${cross}as" \
        RANLIB_FOR_TARGET="${cross}ranlib" CFLAGS_FOR_TARGET="$flags" &&
        make -j"$(nproc)" all-target-newlib MAKEINFO=true &&
        make install-target-newlib MAKEINFO=true &&
        cp ../source/COPYING.NEWLIB "$work/install/riscv32-unknown-elf" &&
        mv "$work/install/riscv32-unknown-elf" "$prefix" &&
        rm -rf "$work"
}

copy_own() {
    sysroot=$("${cross}gcc" -print-sysroot)
    mkdir -p "$prefix.work/lib"
    cp -R "${sysroot:-${own%%/lib/rv*}}/include" "$prefix.work/"
    cp "$prefix.work/include/newlib-nano/newlib.h" "$prefix.work/include/"
    cp "$own" "$prefix.work/lib/libc.a"
    cp "${own%/*}/libm.a" "$prefix.work/lib/"
    mv "$prefix.work" "$prefix"
}

mkdir -p "$cache"
exec 9>"$prefix.lock"
flock 9
own=$("${cross}gcc" -march="$march" -mabi=ilp32 -print-file-name=libc_nano.a)
if [ ! -d "$prefix" ] && [ -f "$own" ]; then
    copy_own
elif [ ! -d "$prefix" ]; then
    echo "Building newlib for $march into $cache (once, about a minute)" >&2
    if ! (build) >"$prefix.log" 2>&1; then
        tail -n 20 "$prefix.log" >&2
        echo "newlib did not build; the whole log is $prefix.log" >&2
        exit 1
    fi
fi
echo "$prefix"
