/* The files of libhpc/shortcuts/, compiled in. */
#ifndef HPCI_FORMULA_BUILTIN_H
#define HPCI_FORMULA_BUILTIN_H

struct hpci_builtin_file {
    const char *name;
    const char *text;
};

/* Ends with a NULL name. */
extern const struct hpci_builtin_file hpci_builtin_files[];

#endif
