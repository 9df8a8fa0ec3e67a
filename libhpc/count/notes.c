#include "count/notes.h"

#include <stdio.h>
#include <string.h>

const char *hpci_notes_get(const struct hpci_notes *notes, size_t index)
{
    if (index >= notes->count)
        return NULL;
    const char *note = notes->text;
    while (index-- > 0)
        note += strlen(note) + 1;
    return note;
}

void hpci_notes_add(struct hpci_notes *notes, const char *format, ...)
{
    char note[2 * HPCI_ERROR_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);

    size_t size = strlen(note) + 1;
    if (size > sizeof notes->text - notes->used)
        return;
    for (size_t i = 0; i < notes->count; i++)
        if (strcmp(hpci_notes_get(notes, i), note) == 0)
            return;
    memcpy(notes->text + notes->used, note, size);
    notes->used += size;
    notes->count++;
}
