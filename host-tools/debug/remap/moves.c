#include "debug/remap/moves.h"

// Made when first asked for.
struct section_moves {
    struct move *moves; // in order of old address
    uint32_t count;
};

void moves_open(struct job *job)
{
    job->moves = g_new0(struct section_moves, job->before->section_count);
}

void moves_close(struct job *job)
{
    for (uint32_t i = 0; i < job->before->section_count; i++) {
        g_free(job->moves[i].moves);
    }
    g_free(job->moves);
}

bool moves_any(const struct job *job)
{
    for (uint32_t i = 0; i < job->map->section_count; i++) {
        const struct section_map *map = &job->map->sections[i];
        if (map->old_address != map->new_address || map->old_size != map->new_size) {
            return true;
        }
        for (const struct span *span = map->spans; span && span < map->spans + map->span_count;
             span++) {
            if (span->old_address != span->new_address || span->old_size != span->new_size ||
                span->flags & ~(SPAN_STARTS_FUNCTION | SPAN_PADDING)) {
                return true;
            }
        }
    }
    return false;
}

static bool is_edit(const struct span *span)
{
    return span->flags & (SPAN_CHANGED | SPAN_INSERTED | SPAN_NEW_FRAME) &&
           !(span->flags & SPAN_PADDING);
}

// For each span, whether its function holds an edit.
static bool *find_edited(const struct section_map *map)
{
    bool *edited = g_new(bool, map->span_count);
    for (uint32_t start = 0, end; start < map->span_count; start = end) {
        bool any = is_edit(&map->spans[start]);
        for (end = start + 1;
             end < map->span_count && !(map->spans[end].flags & SPAN_STARTS_FUNCTION); end++) {
            any |= is_edit(&map->spans[end]);
        }
        memset(edited + start, any, end - start);
    }
    return edited;
}

static void list_moves(struct section_moves *list, const struct section_map *map)
{
    bool *edited = find_edited(map);
    uint32_t follower = UINT32_MAX; // the span that would continue the last move's run
    for (uint32_t i = 0; i < map->old_count; i++) {
        uint32_t index = map->by_old[i];
        const struct span *span = &map->spans[index];
        if (span->flags & SPAN_NEW_FUNCTION) {
            continue;
        }
        struct move *move = &list->moves[list->count++];
        *move = (struct move){
            .old_start = span->old_address,
            .old_end = span->old_address + span->old_size,
            .gap_start = span->old_address,
            .gap_end = span->old_address + span->old_size,
            .new_start = span->new_address,
            .new_size = span->new_size,
            .new_end = span->new_address + span->new_size,
            .flags = span->flags | (edited[index] ? MOVE_EDITED : 0),
        };
        if (index == follower && !((move[-1].flags ^ move->flags) & MOVE_FUNCTION_FLAGS)) {
            move[-1].run = 1;
        }
        for (follower = index + 1; follower < map->span_count; follower++) {
            const struct span *next = &map->spans[follower];
            if (!(next->flags & SPAN_INSERTED) || next->flags & SPAN_NEW_FUNCTION) {
                break;
            }
            if (!(next->flags & SPAN_PADDING)) {
                move->new_end = next->new_address + next->new_size;
            }
        }
    }
    g_free(edited);
}

// Turns the marks that list_moves() left in `run` into counts, and shares out the deleted code.
static void link_moves(struct section_moves *list)
{
    for (uint32_t i = list->count; i-- > 1;) {
        struct move *move = &list->moves[i], *previous = move - 1;
        previous->run *= move->run + 1;
        if (move->flags & SPAN_STARTS_FUNCTION) {
            continue;
        }
        if (previous->flags & SPAN_CHANGED) {
            previous->gap_end = move->old_start;
        } else {
            move->gap_start = previous->old_end;
        }
    }
}

static const struct section_moves *moves_of(struct job *job, uint32_t section)
{
    struct section_moves *list = &job->moves[section];
    const struct section_map *map = &job->map->sections[section];
    if (!list->moves) {
        list->moves = g_new0(struct move, map->spans ? map->old_count + 1 : 1);
        if (map->spans) {
            list_moves(list, map);
            link_moves(list);
        } else if (section) {
            list->moves[list->count++] = (struct move){
                .old_start = map->old_address,
                .old_end = map->old_address + map->old_size,
                .new_start = map->new_address,
                .new_size = map->old_size,
                .new_end = map->new_address + map->old_size,
            };
        }
    }
    return list;
}

const struct move *moves_search(const struct move *first, const struct move *end, uint32_t address)
{
    while (first < end) {
        const struct move *middle = first + (end - first) / 2;
        if (middle->old_end > address) {
            end = middle;
        } else {
            first = middle + 1;
        }
    }
    return first;
}

uint32_t move_address(const struct move *move, uint32_t old_address)
{
    if (old_address <= move->old_start) {
        return move->new_start;
    }
    if (old_address >= move->old_end) {
        return move->new_end;
    }
    if (move->old_end - move->old_start == move->new_size) {
        return move->new_start + (old_address - move->old_start);
    }
    // The last byte of a call stands for the time while the callee runs.
    bool last_byte = old_address == move->old_end - 1 && move->new_size;
    return last_byte ? move->new_start + move->new_size - 1 : move->new_start;
}

uint32_t piece_address(const struct piece *piece, uint32_t old_address)
{
    if (old_address >= piece->old_end) {
        return piece->new_end;
    }
    old_address = MAX(old_address, piece->old_start);
    return move_address(moves_search(piece->first, piece->last, old_address), old_address);
}

static int compare_pieces(const void *a, const void *b)
{
    uint32_t left = ((const struct piece *)a)->new_start;
    uint32_t right = ((const struct piece *)b)->new_start;
    return (left > right) - (left < right);
}

void moves_find(struct job *job, struct point start, uint32_t end, GArray *pieces)
{
    const struct section_moves *list = moves_of(job, start.section);
    const struct move *limit = list->moves + list->count;
    const struct move *move = moves_search(list->moves, limit, start.address);
    g_array_set_size(pieces, 0);
    while (start.address < end && move < limit && move->old_start < end && spend(job, 1)) {
        const struct move *last = moves_search(move, move + move->run, end - 1);
        if (last->old_start >= end) {
            last--;
        }
        struct piece piece = {
            .old_start = MAX(start.address, move->old_start),
            .old_end = MIN(end, last->old_end),
            .new_start = move_address(move, start.address),
            .new_end = move_address(last, end),
            .first = move,
            .last = last,
        };
        if (piece.new_start < piece.new_end) {
            g_array_append_val(pieces, piece);
        }
        move = last + 1;
    }
    if (pieces->len > 1) {
        g_array_sort(pieces, compare_pieces);
    }
}

void pieces_join(GArray *pieces)
{
    unsigned count = 0;
    for (unsigned i = 0; i < pieces->len; i++) {
        const struct piece *piece = piece_at(pieces, i);
        if (count && piece_at(pieces, count - 1)->new_end == piece->new_start) {
            piece_at(pieces, count - 1)->new_end = piece->new_end;
        } else {
            *piece_at(pieces, count++) = *piece;
        }
    }
    g_array_set_size(pieces, count);
}

const struct move *moves_at(struct job *job, struct point old)
{
    const struct section_moves *list = moves_of(job, old.section);
    const struct move *limit = list->moves + list->count;
    const struct move *move = moves_search(list->moves, limit, old.address);
    bool gone =
        move == limit || (move->old_start > old.address && move->flags & SPAN_STARTS_FUNCTION);
    return gone ? nullptr : move;
}

struct point moves_label(struct job *job, struct point old)
{
    const struct section_map *map = &job->map->sections[old.section];
    if (!map->spans || old.address < map->old_address) {
        return (struct point){old.section, old.address - map->old_address + map->new_address};
    }
    uint32_t old_end = map->old_address + map->old_size;
    if (old.address >= old_end) {
        return (struct point){old.section,
                              old.address - old_end + map->new_address + map->new_size};
    }
    const struct move *move = moves_at(job, old);
    return move ? (struct point){old.section, move_address(move, old.address)} : (struct point){};
}

struct point moves_return(struct job *job, struct point old)
{
    const struct move *call = moves_at(job, (struct point){old.section, old.address - 1});
    if (!call || call->old_start >= old.address) {
        return (struct point){};
    }
    return (struct point){old.section,
                          MIN(move_address(call, old.address), call->new_start + call->new_size)};
}
