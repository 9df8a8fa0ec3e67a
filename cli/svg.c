#include "cli/svg.h"

#include "base/escape.h"
#include "base/number.h"
#include "cli/exit.h"

void svg_write_text(FILE *out, const char *text)
{
    struct hpci_buffer escaped = {0};

    hpci_escape_xml(&escaped, text);
    or_die(hpci_buffer_status(&escaped));
    fputs(hpci_buffer_string(&escaped), out);
    hpci_buffer_free(&escaped);
}

void svg_printf(FILE *out, const char *format, ...)
{
    struct hpci_buffer markup = {0};
    va_list arguments;

    va_start(arguments, format);
    hpci_buffer_vprintf(&markup, format, arguments);
    va_end(arguments);
    or_die(hpci_buffer_status(&markup));
    fputs(hpci_buffer_string(&markup), out);
    hpci_buffer_free(&markup);
}

void svg_begin(FILE *out, int width, int height)
{
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"12\" fill=\"#333\">\n"
            "<rect width=\"%d\" height=\"%d\" fill=\"#fff\"/>\n",
            width, height, width, height, width, height);
}

void svg_end(FILE *out)
{
    fputs("</svg>\n", out);
}

void svg_label(FILE *out, double x, double y, const char *attributes, const char *text)
{
    svg_printf(out, "<text x=\"%.1f\" y=\"%.1f\"%s%s>", x, y, *attributes ? " " : "", attributes);
    svg_write_text(out, text);
    fputs("</text>\n", out);
}
