// Tells the host what was found. The text console grades only the built-in functions, and shows
// only their scores.
#include "lab/trial.h"
#include "loader/memory.h"
#include "monitor/session.h"

void report_event(const struct trial *trial, enum lab_event_kind kind, const void *head,
                  uint32_t head_size, struct span tail)
{
    if (!session_is_framed())
        return;
    struct lab_event event = {(uint8_t)kind, (uint8_t)trial->problem,
                              (uint16_t)(head_size + tail.size)};
    session_write(&event, sizeof event);
    session_write(head, head_size);
    session_write(memory_at(tail.start), tail.size);
}

void report_finding(struct guest *guest, const struct finding *finding)
{
    struct trial *trial = guest->service;
    if (finding->kind >= FINDING_FIRST_NOTE)
        trial->has_note = true;
    else
        trial->has_fault = true;

    // These may be effects of that fault, in calls too deep for the checker to follow.
    if (trial->was_derailed && finding->kind >= FINDING_SAVED_JUNK &&
        finding->kind < FINDING_FIRST_NOTE)
        return;
    struct finding placed = *finding;
    if (placed.function == 0 && placed.pc == 0)
        placed.function = trial->entry;
    // What goes wrong in a function that was never meant to run is not that function's fault.
    const struct check_sightings *sightings = check_sightings(guest);
    if (sightings->ran_into != 0 && finding->kind < FINDING_FIRST_NOTE)
        placed = (struct finding){
            .kind = FINDING_RUNS_ON, .pc = sightings->ran_from, .detail = sightings->ran_into};
    report_event(trial, LAB_FINDING, &placed, sizeof placed, (struct span){0});
}

void report_of_function(struct trial *trial, enum finding_kind kind, uint32_t function,
                        uint32_t detail)
{
    report_finding(trial->guest,
                   &(struct finding){.kind = kind, .function = function, .detail = detail});
}

void report_failed_case(const struct trial *trial)
{
    struct lab_outcome outcome = {trial->index, trial->has_returned, trial->guest->x[RV_A0], false};
    struct span output = {0};
    if (trial->has_returned)
        outcome.is_readable = verdict_output(trial, &output);
    report_event(trial, LAB_FAILED_CASE, &outcome, sizeof outcome, output);
}
