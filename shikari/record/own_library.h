/* Finds the libraries that shikari loads into other programs. */
#ifndef SHIKARI_RECORD_OWN_LIBRARY_H
#define SHIKARI_RECORD_OWN_LIBRARY_H

/* The path of shikari-NAME.so for the caller to free, or NULL after hpci_fail(). `built_in` is its
 * folder in a build, from the program's, such as "/record/preload". */
char *own_library_find(const char *built_in, const char *name);

#endif
