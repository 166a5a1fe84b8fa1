#include "loader/guest.h"

#include "bsp/serial.h"
#include "loader/checker.h"
#include "loader/native.h"
#include "monitor/session.h"

#include <string.h>

// QEMU runs a page 60 to 90 times slower if a PMP boundary lies inside it.
#define PAGE_SIZE 4096U

static uint32_t round_down(uint32_t value, uint32_t step)
{
    return value - value % step;
}

// The end of the guest's memory, if the monitor keeps `reserved` bytes and the checker's share.
static uint32_t highest_end(const struct load_request *image, uint32_t reserved)
{
    uint32_t room = arena_size() - reserved;
    if (image->flags & LOAD_CHECKED)
        room = checker_guest_share(room);
    return round_down((uint32_t)arena_start + room, 16);
}

static uint32_t choose_end(const struct load_request *image, uint32_t highest)
{
    uint32_t spare = highest - image->image_end;
    if (image->most_spare > spare && !arena_is_large())
        return highest; // room counts for more than speed
    uint32_t end = highest;
    if (spare > (uint64_t)image->most_spare + PAGE_SIZE)
        end = image->image_end + image->most_spare + PAGE_SIZE;
    uint32_t aligned = round_down(end, PAGE_SIZE);
    return aligned >= image->image_end + image->least_spare ? aligned : round_down(end, 16);
}

static bool is_in_order(const struct load_request *image)
{
    return (uint32_t)arena_start <= image->code_start && image->code_start <= image->code_end &&
           image->code_end <= image->data_start && image->data_start <= image->data_end &&
           image->data_end <= image->image_end && image->image_end % 16 == 0;
}

struct guest *guest_create(const struct load_request *image, size_t service_size, uint32_t *room)
{
    uint32_t reserved = round_down(sizeof(struct guest) + service_size + 7, 8);
    uint32_t highest = highest_end(image, reserved);
    *room = highest - (uint32_t)arena_start;
    if (!is_in_order(image) ||
        !memory_within(image->image_end, image->least_spare, (uint32_t)arena_start, highest))
        return NULL;

    uint32_t end = choose_end(image, highest);
    *room = end - (uint32_t)arena_start;
    memory_clear((uint32_t)arena_start, end + reserved);

    struct guest *guest = memory_at(end);
    guest->image = *image;
    guest->program_start = image->code_start;
    guest->program_end = end;
    guest->memory_end = end;
    guest->stack_limit = image->image_end;
    guest->service = guest + 1;
    if (image->flags & LOAD_CHECKED)
        guest->check = checker_create(guest, end + reserved, (uint32_t)arena_end);
    arena_reset();
    native_init(guest);
    return guest;
}

void guest_receive_bytes(struct guest *guest)
{
    const struct load_request *image = &guest->image;
    memory_clear(round_down(image->data_end, 4), image->image_end);
    session_read(arena_start, image->code_end - (uint32_t)arena_start);
    session_read(memory_at(image->data_start), image->data_end - image->data_start);
}

struct guest *guest_receive(size_t service_size)
{
    struct load_request image;
    struct load_reply reply;
    session_read(&image, sizeof image);
    struct guest *guest = guest_create(&image, service_size, &reply.room);
    reply.fits = guest != NULL;
    session_write(&reply, sizeof reply);
    if (guest != NULL)
        guest_receive_bytes(guest);
    return guest;
}

void guest_place_heap(struct guest *guest, uint32_t start, uint32_t end)
{
    guest->heap_start = start;
    guest->heap_end = end;
    arena_reset();
    arena_set_heap(memory_at(start), memory_at(end));
}

void guest_enter(struct guest *guest, uint32_t entry, uint32_t sp, uint32_t budget)
{
    memset(guest->x, 0, sizeof guest->x);
    guest->x[RV_RA] = GUEST_RETURN_ADDRESS;
    guest->x[RV_SP] = guest->stack_top = sp;
    guest->pc = entry;
    guest->budget = guest->full_budget = budget;
    guest->ran_natively = false;
    native_begin(guest);
    if (guest->check != NULL)
        guest->check->mode = CHECK_OFF;
}

enum guest_stop guest_resume(struct guest *guest)
{
    // What came during an ecall has not interrupted the guest, which may do little but ecalls.
    if (serial_has_input())
        session_poll();
    if (guest->check != NULL && guest->check->mode != CHECK_OFF)
        return checker_resume(guest);
    return native_resume(guest);
}

void guest_skip(struct guest *guest)
{
    guest->pc += memory_fetch(guest->pc).size;
}

void guest_crash(struct guest *guest, enum finding_kind kind, uint32_t detail)
{
    if (guest->check != NULL && guest->check->mode == CHECK_STEPPING)
        checker_crash(guest, kind, detail);
    else
        native_crash(guest, kind, detail);
}
