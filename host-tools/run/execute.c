#include "run/execute.h"

#include "link/requests.h"
#include "run/report.h"
#include "toolchain/loader.h"
#include "venus/file_calls.h"

#include <stdlib.h>

// Heap and stack together, besides the arguments.
constexpr uint32_t LEAST_SPARE = 512;
constexpr uint32_t MOST_SPARE = 32 << 20;

struct execution {
    struct device *device;
    struct run_report report;
    struct file_calls files;
    int64_t start_time;
    bool has_ended;
    int status;
};

static bool load(struct device *device, const struct runnable *runnable,
                 const struct run_options *options, struct error *error)
{
    struct run_start start = {.entry = runnable->entry, .uses_libc = runnable->may_use_libc};
    g_autoptr(GString) text = g_string_new(options->name);
    for (char *const *argument = options->arguments; *argument; argument++)
        g_string_append(g_string_append_c(text, '\0'), *argument);
    start.argument_count = g_strv_length((char **)options->arguments) + 1;
    start.argument_bytes = text->len + 1;
    uint32_t argv_size = start.argument_bytes + (start.argument_count + 1) * sizeof(uint32_t);
    struct load_options load = {
        .flags = LOAD_FIX_MISALIGNED | (options->check ? LOAD_CHECKED | LOAD_EVERY_FUNCTION : 0),
        .least_spare = LEAST_SPARE + argv_size,
        .most_spare = MOST_SPARE + argv_size,
    };
    bool fits;
    device_write_u8(device, REQUEST_RUN);
    if (!loader_send(device, runnable->binary, &load, &fits, error) || !fits)
        return false;
    device_write(device, &start, sizeof start);
    device_write(device, text->str, start.argument_bytes);
    return true;
}

static bool serve(struct execution *run, uint8_t message, struct error *error)
{
    union {
        struct run_warning warning;
        struct finding finding;
        struct run_crash crash;
        uint32_t status;
    } body;
    switch (message) {
    case RUN_TIME:
        device_write_u32(run->device, (uint32_t)(g_get_real_time() / G_USEC_PER_SEC));
        device_write_u32(run->device, (uint32_t)(g_get_monotonic_time() - run->start_time));
        return true;
    case RUN_WARNING:
        if (!device_read(run->device, &body, sizeof body.warning, error))
            return false;
        run_report_warning(&run->report, &body.warning);
        return true;
    case RUN_FINDING:
        if (!device_read(run->device, &body, sizeof body.finding, error))
            return false;
        run_report_finding(&run->report, &body.finding);
        return true;
    case RUN_CRASH:
        if (!device_read(run->device, &body, sizeof body.crash, error))
            return false;
        run_report_crash(&run->report, &body.crash);
        run->has_ended = true;
        return true;
    case RUN_EXIT:
        if (!device_read_u32(run->device, &body.status, error))
            return false;
        run->status = (uint8_t)body.status;
        run->has_ended = true;
        return true;
    default:
        return file_calls_serve(&run->files, run->device, message, error);
    }
}

static bool serve_next(struct execution *run, struct error *error)
{
    bool readable;
    uint8_t message;
    if (!device_wait(run->device, 0, &readable, error))
        return false;
    if (readable)
        return device_read(run->device, &message, 1, error) && serve(run, message, error);
    file_calls_flush(&run->files);
    return device_wait(run->device, STOP_CHECK_MILLISECONDS, &readable, error);
}

bool run_execute(struct device *device, const struct firmware *firmware,
                 const struct runnable *runnable, const struct run_options *options, int *status,
                 struct error *error)
{
    if (!load(device, runnable, options, error))
        return false;
    struct execution run = {
        .device = device, .start_time = g_get_monotonic_time(), .status = EXIT_FAILURE};
    run_report_init(&run.report, runnable->binary, firmware, device_info(device));
    file_calls_init(&run.files, options->arguments, options->stop);

    bool linked = true;
    while (linked && !run.has_ended && !*options->stop && !run.files.lost_output)
        linked = serve_next(&run, error);
    if (linked && !run.has_ended)
        linked = device_restart(device, error);

    file_calls_clear(&run.files);
    bool failed = run.report.faults || run.files.lost_data;
    *status = run.status == 0 && failed ? EXIT_FAILURE : run.status;
    run_report_clear(&run.report);
    return linked;
}
