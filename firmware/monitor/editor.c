#include "monitor/editor.h"

#include "monitor/session.h"
#include "monitor/text.h"

#define CONTROL_D 0x04
#define BACKSPACE 0x08
#define ESCAPE 0x1b
#define DELETE 0x7f

// An echo is longer than what it echoes, so in a long paste it gives way: there is no flow control.
static void echo(const char *text)
{
    if (!session_is_behind())
        text_print("%s", text);
}

// Arrow keys, and the marks around a paste: ESC, then [ or O, then all up to a letter or ~.
static char read_past_escapes(void)
{
    char key = (char)session_read_u8();
    while (key == ESCAPE) {
        key = (char)session_read_u8();
        if (key != '[' && key != 'O')
            continue;
        while (key = (char)session_read_u8(), key >= ' ' && key < '@') {
        }
        if (key >= '@')
            key = (char)session_read_u8();
    }
    return key;
}

static bool has_comment(const struct typed_line *line)
{
    for (size_t i = 0; i < line->length; i++)
        if (line->text[i] == '#' || (i > 0 && line->text[i] == '/' && line->text[i - 1] == '/'))
            return true;
    return false;
}

void editor_read(struct typed_line *line)
{
    static bool after_return;
    size_t typed = 0;
    char key;
    for (;;) {
        key = read_past_escapes();
        bool completes_crlf = after_return && key == '\n';
        after_return = key == '\r';
        if (completes_crlf || key == '\0')
            continue;
        if (key == '\r' || key == '\n' || key == CONTROL_D)
            break;
        if (key != BACKSPACE && key != DELETE) {
            if (typed < sizeof line->text)
                line->text[typed] = key;
            typed++;
            echo((char[]){key, '\0'});
        } else if (typed > 0) {
            typed--;
            echo("\b \b");
        }
    }
    echo("\n");
    line->length = typed < sizeof line->text ? typed : sizeof line->text;
    line->is_cut = typed > line->length && !has_comment(line);
    line->is_last = key == CONTROL_D;
}

static bool is_blank(char character)
{
    return character == ' ' || character == '\t';
}

bool editor_line_is(const struct typed_line *line, const char *word)
{
    const char *next = line->text, *end = next + line->length;
    while (next < end && is_blank(*next))
        next++;
    while (next < end && is_blank(end[-1]))
        end--;
    for (; next < end && *word != '\0'; next++, word++)
        if ((*next >= 'A' && *next <= 'Z' ? *next - 'A' + 'a' : *next) != *word)
            return false;
    return next == end && *word == '\0';
}
