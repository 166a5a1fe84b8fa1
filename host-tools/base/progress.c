#include "base/progress.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

constexpr int64_t FIRST_DRAW_MICROSECONDS = 500'000;
constexpr int64_t REDRAW_MICROSECONDS = 100'000;
static const char BAR[] = "##############################";

void progress_update(struct progress *progress, const char *label, uint64_t done, uint64_t total)
{
    int64_t now = g_get_monotonic_time();
    if (progress->next_draw == 0)
        progress->next_draw = isatty(STDERR_FILENO) ? now + FIRST_DRAW_MICROSECONDS : INT64_MAX;
    if (now < progress->next_draw || total == 0)
        return;
    progress->next_draw = now + REDRAW_MICROSECONDS;
    progress->is_shown = true;
    int width = sizeof BAR - 1;
    fprintf(stderr, "\r%s [%-*.*s] %3d%%", label, width, (int)(width * done / total), BAR,
            (int)(100 * done / total));
}

void progress_clear(struct progress *progress)
{
    if (progress->is_shown)
        fputs("\r\033[K", stderr);
    progress->is_shown = false;
}
