// An ecall has its number in a0 and its arguments from a1. It changes a0 at most.
#ifndef RUN_ECALLS_H
#define RUN_ECALLS_H

#include "run/process.h"

// Serves the ecall at the guest's pc, and leaves pc there.
void ecall_serve(struct process *process);

// text_calls.c
void print_string(struct process *process, const char *text);
void print_char(struct process *process, char character);
void print_int(struct process *process, uint32_t value);
void print_hex(struct process *process, uint32_t value);
uint32_t parse_int(const char *text);

// heap_calls.c
uint32_t serve_sbrk(struct process *process);
uint32_t serve_libc_sbrk(struct process *process);
void serve_heap(struct process *process);

#endif
