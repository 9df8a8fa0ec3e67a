/* The formats in which the tools write results. */
#ifndef CLI_FORMAT_H
#define CLI_FORMAT_H

enum format {
    FORMAT_UNSET,
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_JSON,
    FORMAT_SVG,
};

#endif
