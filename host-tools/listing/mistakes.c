// Recognises the files that people give in place of a listing.
#include "listing/listing.h"

#include <regex.h>
#include <stdio.h>
#include <string.h>

#define FLASH_IMAGE \
    "a flash image, whose data and absolute addresses cannot be followed: give the ELF file"
#define SPACE "[[:space:]]"
#define START "^(\xef\xbb\xbf)?" SPACE "*"
#define NAME "[A-Za-z_.$][A-Za-z0-9_.$]*"
#define REGISTER "(f?[astx][0-9]+|zero|ra|sp|gp|tp|fp)"
#define WORD "(0x)?[[:xdigit:]]{8}"
#define BINARY_SAMPLE 4096

static const struct {
    const char *pattern;
    const char *verdict;
} mistakes[] = {
    {START ":[[:xdigit:]]{10,}" SPACE "*$", "this is Intel HEX, " FLASH_IMAGE},
    {START "S[0-9][[:xdigit:]]{8,}" SPACE "*$", "this is an S-record file, " FLASH_IMAGE},
    {START "@[[:xdigit:]]+" SPACE "*$", "this is a Verilog memory file, " FLASH_IMAGE},
    {"file format elf|" START "[[:xdigit:]]+(:" SPACE "+[[:xdigit:]]{2}| <.*>:)|" START WORD SPACE
     "+" WORD SPACE "+[a-z.]+" SPACE,
     "this is a disassembly or a dump: give the ELF file, or only the instructions' digits"},
    // Bits may be written in groups of eight, but no 32-bit word in hex ends in 0 or 1.
    {START "(0x)?[[:xdigit:]]{7}[37bf][[:space:],]+" WORD "([[:space:],]|$)",
     "here are several words: write one instruction a line"},
    {START "(\\.[a-z]|/\\*|" NAME ":|[a-zA-Z.]+" SPACE "+" REGISTER "\\b|(j|jal|call|tail)" SPACE
           "+" NAME "|(nop|ret|ecall|ebreak)\\b)",
     "this is assembly source, not machine code: assemble it, and give the object file"},
};

static bool matches(const char *pattern, const char *text)
{
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
        return false;
    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

static bool is_binary(const char *text, size_t size)
{
    size_t sample = size < BINARY_SAMPLE ? size : BINARY_SAMPLE, controls = 0;
    for (size_t i = 0; i < sample; i++)
        controls += (unsigned char)text[i] < '\t' || (text[i] > '\r' && text[i] < ' ');
    return controls > sample / 32;
}

const char *recognise_mistake(const char *text, size_t size, const char *line, size_t length)
{
    if (size >= 4 && memcmp(text, "\177ELF", 4) == 0)
        return "this is an ELF file, not a listing: give it to halfword compress, with no --from";
    if (is_binary(text, size))
        return "this is a binary file: raw code needs --from bin; it must not be " FLASH_IMAGE;
    char start[160];
    snprintf(start, sizeof start, "%.*s", (int)(length < sizeof start ? length : sizeof start),
             line);
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++)
        if (matches(mistakes[i].pattern, start))
            return mistakes[i].verdict;
    return NULL;
}
