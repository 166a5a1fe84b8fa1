cmake_minimum_required(VERSION 4.4)

# A real project has these in its toolchain file.
set(CMAKE_SYSTEM_NAME Generic-ELF)
set(CMAKE_C_COMPILER riscv64-unknown-elf-gcc)
set(CMAKE_C_FLAGS_INIT "-march=rv32im -mabi=ilp32 -Os --specs=picolibc.specs")
project(firmware C)

add_executable(firmware main.c)
target_link_options(firmware PRIVATE LINKER:--defsym=__flash=0x80000000,--defsym=__ram=0x80100000)

find_program(HALFWORD halfword REQUIRED)
target_link_options(firmware PRIVATE LINKER:--emit-relocs)
add_custom_command(TARGET firmware POST_BUILD
    COMMAND ${HALFWORD} compress -Oz $<TARGET_FILE:firmware> -o $<TARGET_FILE:firmware>
    VERBATIM)
